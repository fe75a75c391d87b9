/* guide-widgets JSON: prints the verdict of the callback in docs/rules.md. */
#include <ksettle.h>
#include <stdio.h>
#include <string.h>

int add_widget_rule(ksettle_rules *rules, ksettle_error **error);

int main(int argc, char **argv)
{
    ksettle_rules *rules = NULL;
    const ksettle_object *widget = NULL;
    const bool failed = argc != 2 || ksettle_rules_new(&rules, NULL) ||
                        add_widget_rule(rules, NULL) ||
                        ksettle_object_parse(argv[1], strlen(argv[1]), &widget, NULL);
    if (!failed) {
        ksettle_verdict verdict;
        ksettle_rules_judge(rules, widget, &verdict);
        printf("%s: %s\n", ksettle_state_name(verdict.state), verdict.message);
    }
    ksettle_object_unref(widget);
    ksettle_rules_unref(rules);
    return failed;
}
