# Checks each `#include "..."` against the rows of the first file. `!` forbids a folder.

function is_allowed(file, header,    row, count, prefixes, i, verdict) {
    for (row = 1; row <= row_count; row++) {
        count = split(rows[row], prefixes)
        if (index(file, prefixes[1]) != 1)
            continue
        for (i = 1; i <= count; i++) {
            if (index(header, prefixes[i]) == 1)
                verdict = 1
            if (index("!" header, prefixes[i]) == 1)
                verdict = 0
        }
        return verdict
    }
}

NR == FNR {
    if (NF && $1 !~ /^#/)
        rows[++row_count] = $0
    next
}

/^#include "/ {
    split($0, quoted, "\"")
    if (!is_allowed(FILENAME, quoted[2])) {
        print FILENAME ":" FNR ": may not include " quoted[2] "; see " ARGV[1]
        has_failed = 1
    }
}

END { exit has_failed }
