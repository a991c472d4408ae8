# Turns a program's --help into a man page. Takes the variables page (frustum.1), version and summary.

function escaped(text) {
    sub(/^ +/, "", text)
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

BEGIN {
    split(page, parts, ".")
    printf ".TH %s %s \"\" \"Frustum %s\"\n", toupper(parts[1]), parts[2], version
    printf ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", parts[1], summary
}

!is_described && /^(Usage:| +frustum)/ {
    sub(/^Usage:/, "")
    print escaped($0) "\n.br"
    next
}

!is_described {
    print ".SH DESCRIPTION"
    is_described = 1
}

/^$/ {
    has_gap = has_text
    next
}

/^[A-Z][^.]*:$/ {
    print ".SH " toupper(substr($0, 1, length($0) - 1))
    has_gap = has_text = 0
    next
}

# A flag, with its meaning on the next lines or after a gap.
/^  -/ {
    count = split(substr($0, 3), columns, /   */)
    print ".TP\n\\fB" escaped(columns[1]) "\\fR"
    for (i = 2; i <= count; i++)
        print escaped(columns[i])
    next
}

{
    print (has_gap ? ".PP\n" : "") escaped($0)
    has_gap = 0
    has_text = 1
}

END { print ".SH SEE ALSO\n.BR " (parts[2] == 1 ? "frustumd (8)" : "frustum (1)") }
