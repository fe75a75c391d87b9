#include "support/suite.h"

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file, int line)
{
    ck_assert_msg(text && (strstr(text, part) != NULL) == wanted,
                  "%s:%d: \"%.200s\" is %s in: %.3000s", file, line, part,
                  wanted ? "missing" : "unexpected", text ? text : "(null)");
}
