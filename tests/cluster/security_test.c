/* Passwords, .creds files and TLS. Each run makes its own keys. */
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "tests/cluster/nodes.h"

static void assert_serves(Context *context, const char *flags) {
    TestDaemon *node = daemon_start(flags);
    const char *job = queue_job(context, node, "/v1/inspect", tetrahedron(context, 1));
    assert_status(job_result(context, node, job), 200);
    assert_null(strstr(read_text_file(context, node->log_path), "s3cret"));
}

static void assert_refused(Context *context, const char *flags, const char *words) {
    TestDaemon *node = daemon_new();
    assert_daemon_refuses(context, node, flags, words);
    assert_null(strstr(read_text_file(context, node->log_path), "s3cret"));
}

static void a_password_is_used_and_never_logged(void **state) {
    Context *context = *state;
    nats_launch(&nats, "authorization {users: [{user: frustum, password: s3cret, permissions: {"
                       "publish: ['frustum.>', '$JS.API.>', '$JS.ACK.>'], "
                       "subscribe: ['frustum.news.>', '_INBOX.>']}}]}");
    assert_serves(context,
                  memory_format(context, "--nats nats://frustum:s3cret@127.0.0.1:%d", nats.port));
    assert_refused(context,
                   memory_format(context, "--nats nats://frustum:s3cret2@127.0.0.1:%d", nats.port),
                   "refuses our credentials");
    assert_refused(context, memory_format(context, "--nats %s", nats.url),
                   "refuses our credentials");
    assert_refused(context, "--nats nats://frustum:s3cret@127.0.0.1:port", "list of URLs");
}

/* A self-signed certificate and its key, in one file. */
static const char *make_certificate(Context *context, const char *name, const char *subject_name) {
    const char *path = write_scratch_file(context, name, (Bytes){0});
    const char *command = memory_format(
        context,
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "
        "/CN=%s -addext subjectAltName=%s -keyout /dev/stdout 2>/dev/null | cat >'%s'",
        name, subject_name, path);
    assert_int_equal(system(command), 0);
    return path;
}

static void launch_with_tls(Context *context, const char *server, const char *client) {
    nats_kill(&nats);
    nats_launch(&nats,
                memory_format(context,
                              "tls {cert_file: '%s', key_file: '%s', ca_file: '%s', verify: true}",
                              server, server, client));
}

static const char *tls_flags(Context *context, const char *authority, const char *client) {
    return memory_format(context, "--nats %s --nats-ca %s --nats-certificate %s --nats-key %s",
                         nats.url, authority, client, client);
}

static void tls_checks_both_sides(void **state) {
    Context *context = *state;
    const char *server = make_certificate(context, "server", "IP:127.0.0.1"),
               *client = make_certificate(context, "client", "DNS:client.test"),
               *stranger = make_certificate(context, "stranger", "DNS:stranger.test");
    nats_launch(&nats, "");
    assert_refused(context, memory_format(context, "--nats tls://127.0.0.1:%d", nats.port), "TLS");
    assert_refused(context, tls_flags(context, server, client), "TLS");
    launch_with_tls(context, stranger, client);
    assert_refused(context, tls_flags(context, stranger, client), "mismatch");
    launch_with_tls(context, server, client);
    assert_refused(context, memory_format(context, "--nats %s", nats.url), "TLS");
    assert_refused(context, tls_flags(context, stranger, client), "TLS");
    assert_refused(context, tls_flags(context, "/nowhere", client), "nats_ca");
    assert_serves(context, tls_flags(context, server, client));
}

static void an_unknown_certificate_gets_no_service(void **state) {
    Context *context = *state;
    const char *server = make_certificate(context, "server", "IP:127.0.0.1");
    launch_with_tls(context, server, server);
    TestDaemon *node = daemon_new();
    daemon_launch_unready(
        node,
        tls_flags(context, server, make_certificate(context, "stranger", "DNS:stranger.test")));
    wait_until(strstr(read_text_file(context, node->log_path), "nats_certificate"));
    assert_status(http_get(context, node, "/v1/models"), 503);
}

enum { KEY_BYTES = 32, OPERATOR = 14 << 3, ACCOUNT = 0, USER = 20 << 3, SEED = 18 << 3 };

typedef struct {
    uint8_t secret[KEY_BYTES];
    const char *public_text, *seed_text;
} Nkey;

/* Base 32 of a prefix, a key, and their CRC-16. */
static const char *nkey_text(Context *context, Bytes prefix, const uint8_t *key) {
    uint8_t bytes[2 + KEY_BYTES + 3] = {0};
    memcpy(bytes, prefix.data, prefix.size);
    memcpy(bytes + prefix.size, key, KEY_BYTES);
    size_t size = prefix.size + KEY_BYTES;
    uint16_t check = 0;
    for (size_t bit = 0; bit < 8 * size; bit++)
        check = (check << 1) ^ ((check >> 15 ^ bytes[bit / 8] >> (7 - bit % 8)) & 1 ? 0x1021 : 0);
    bytes[size++] = check;
    bytes[size++] = check >> 8;
    char *text = NEW_ZEROED(context, char, 64);
    for (size_t bit = 0; bit < 8 * size; bit += 5)
        text[bit / 5] =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[(bytes[bit / 8] << 8 | bytes[bit / 8 + 1]) >>
                                                   (11 - bit % 8) &
                                               31];
    return text;
}

static EVP_PKEY *key_pair(const Nkey *key) {
    return EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, key->secret, KEY_BYTES);
}

static Nkey make_nkey(Context *context, uint8_t kind) {
    Nkey key;
    uint8_t public[KEY_BYTES];
    assert_true(RAND_bytes(key.secret, KEY_BYTES));
    EVP_PKEY *pair = key_pair(&key);
    assert_true(EVP_PKEY_get_raw_public_key(pair, public, &(size_t){KEY_BYTES}));
    EVP_PKEY_free(pair);
    key.public_text = nkey_text(context, (Bytes){&kind, 1}, public);
    key.seed_text =
        nkey_text(context, (Bytes){(uint8_t[]){SEED | kind >> 5, kind << 3}, 2}, key.secret);
    return key;
}

static const char *base64_url(Context *context, Bytes bytes) {
    char *text = NEW(context, char, 2 * bytes.size + 4);
    EVP_EncodeBlock((uint8_t *)text, bytes.data, (int)bytes.size);
    for (char *odd = text; (odd = strpbrk(odd, "+/="));)
        *odd = *odd == '+' ? '-' : *odd == '/' ? '_' : '\0';
    return text;
}

static const char *make_jwt(Context *context, const Nkey *issuer, const Nkey *subject,
                            const char *claims) {
    const char *payload =
        memory_format(context, "{\"iss\":\"%s\",\"sub\":\"%s\",\"nats\":{\"version\":2,%s}}",
                      issuer->public_text, subject->public_text, claims);
    const char *header = "{\"typ\":\"JWT\",\"alg\":\"ed25519-nkey\"}";
    const char *text = memory_format(context, "%s.%s", base64_url(context, bytes_of_string(header)),
                                     base64_url(context, bytes_of_string(payload)));
    uint8_t signature[64];
    EVP_PKEY *pair = key_pair(issuer);
    EVP_MD_CTX *signer = EVP_MD_CTX_new();
    assert_true(EVP_DigestSignInit(signer, NULL, NULL, NULL, pair) &&
                EVP_DigestSign(signer, signature, &(size_t){sizeof signature},
                               (const uint8_t *)text, strlen(text)));
    EVP_MD_CTX_free(signer);
    EVP_PKEY_free(pair);
    return memory_format(context, "%s.%s", text,
                         base64_url(context, (Bytes){signature, sizeof signature}));
}

#define NO_LIMITS "\"subs\":-1,\"data\":-1,\"payload\":-1"

static const char *creds_flags(Context *context, const Nkey *account) {
    Nkey user = make_nkey(context, USER);
    const char *creds = memory_format(
        context,
        "-----BEGIN NATS USER JWT-----\n%s\n------END NATS USER JWT------\n"
        "-----BEGIN USER NKEY SEED-----\n%s\n------END USER NKEY SEED------\n",
        make_jwt(context, account, &user, "\"type\":\"user\"," NO_LIMITS), user.seed_text);
    return memory_format(context, "--nats %s --nats-credentials %s", nats.url,
                         write_scratch_file(context, user.public_text, bytes_of_string(creds)));
}

static void a_creds_file_names_the_account(void **state) {
    Context *context = *state;
    Nkey owner = make_nkey(context, OPERATOR), account = make_nkey(context, ACCOUNT),
         system_account = make_nkey(context, ACCOUNT), stranger = make_nkey(context, ACCOUNT);
    nats_launch(&nats,
                memory_format(context,
                              "operator: '%s'\nsystem_account: %s\nresolver: MEMORY\n"
                              "resolver_preload {%s: '%s', %s: '%s'}",
                              make_jwt(context, &owner, &owner, "\"type\":\"operator\""),
                              system_account.public_text, system_account.public_text,
                              make_jwt(context, &owner, &system_account, "\"type\":\"account\""),
                              account.public_text,
                              make_jwt(context, &owner, &account,
                                       "\"type\":\"account\",\"limits\":{" NO_LIMITS
                                       ",\"conn\":-1,\"disk_storage\":-1}")));
    assert_serves(context, creds_flags(context, &account));
    assert_refused(context, creds_flags(context, &stranger), "refuses our credentials");
    assert_refused(context,
                   memory_format(context, "--nats %s --nats-credentials /nowhere", nats.url),
                   "/nowhere");
    assert_refused(context,
                   memory_format(context, "--nats %s --nats-credentials %s", nats.url,
                                 write_scratch_file(context, "odd", bytes_of_string("s3cret\n"))),
                   "nats_credentials");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(a_password_is_used_and_never_logged),
        CLUSTER_TEST(tls_checks_both_sides),
        CLUSTER_TEST(an_unknown_certificate_gets_no_service),
        CLUSTER_TEST(a_creds_file_names_the_account),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
