# Turns a released header, as kept in 1.0/, into a program that prints the place and size of each of
# its fields and the value of each of its enumerators. Against a later <ksettle.h> it must print the
# same. It also declares each function again, which does not compile if the type has changed.
BEGIN { print "#include <ksettle.h>\n#include <stdio.h>" }

/^typedef struct .*\{$/ { type = $3; next }
/^\}/ { type = "" }

type {
    field = $0
    sub(/\)\(.*/, "", field)
    sub(/(\[.*)?;$/, "", field)
    sub(/.*[ *]/, "", field)
    body = body sprintf("printf(\"%s.%s %%zu %%zu\\n\", offsetof(%s, %s), sizeof ((%s *)0)->%s);\n",
                        type, field, type, field, type, field)
    next
}

/^    KSETTLE_/ {
    sub(/,$/, "", $1)
    body = body sprintf("printf(\"%s %%d\\n\", %s);\n", $1, $1)
}

/^[a-z].*\);$/ { print }

END {
    print "int main(void) {\n" body
    print "printf(\"ksettle_verdict %zu\\n\", sizeof(ksettle_verdict));\n}"
}
