#include "cli/junit.h"

#include "base/ci_commands.h"
#include "cli/describe.h"
#include "cli/markup.h"

static void put_attribute(ksettle__buffer *out, const char *name, const char *value)
{
    ksettle__buffer_printf(out, " %s=\"", name);
    cli_put_xml(out, value);
    ksettle__buffer_putc(out, '"');
}

/* Viewers group cases by class, and some show only the name. */
static void put_item(ksettle__buffer *out, const ksettle_item *item)
{
    char label[KSETTLE__LABEL_SIZE];
    const char *ns = ksettle_item_namespace(item);
    ksettle__buffer_puts(out, "    <testcase");
    put_attribute(out, "classname", *ns ? ns : "cluster");
    put_attribute(out, "name", cli_label(label, item, ns));

    ksettle_verdict verdict;
    ksettle_item_verdict(item, &verdict);
    if (verdict.state == KSETTLE_STATE_READY) {
        ksettle__buffer_puts(out, "/>\n");
        return;
    }
    ksettle__buffer_puts(out, ">\n      <failure");
    put_attribute(out, "type", verdict.reason);
    put_attribute(out, "message", verdict.message);
    cli_brief_verdict(item, &verdict);
    ksettle__buffer_printf(out, ">%s: ", ksettle_state_name(verdict.state));
    cli_put_xml(out, verdict.message);
    ksettle__buffer_putc(out, '\n');
    cli_put_causes(out, item);
    ksettle__buffer_puts(out, "</failure>\n    </testcase>\n");
}

static void put_gate(ksettle__buffer *out, const cli_ending *ending, const char *element)
{
    ksettle__buffer_printf(out, "    <testcase classname=\"ksettle\" name=\"gate\">\n      <%s",
                           element);
    put_attribute(out, "type", ksettle_outcome_name(ending->outcome));
    put_attribute(out, "message", ending->message);
    ksettle__buffer_putc(out, '>');
    cli_put_xml(out, ending->message);
    ksettle__buffer_putc(out, '\n');
    if (ending->gate)
        cli_put_xml(out, ksettle_gate_missing_rule(ending->gate));
    ksettle__buffer_printf(out, "</%s>\n    </testcase>\n", element);
}

static bool needs_own_case(const cli_ending *ending)
{
    switch (ending->outcome) {
    case KSETTLE_OUTCOME_READY:
        return false;
    case KSETTLE_OUTCOME_FAILED:
        return ksettle_gate_count_in(ending->gate, KSETTLE_STATE_FAILED) == 0;
    case KSETTLE_OUTCOME_PENDING:
    case KSETTLE_OUTCOME_TIMEOUT:
        return cli_ending_unfinished(ending) == 0;
    default:
        return true;
    }
}

void cli_put_junit(ksettle__buffer *out, const cli_ending *ending)
{
    const ksettle_gate *gate = ending->gate;
    const size_t start = out->size;
    const size_t own_cases = needs_own_case(ending);
    const size_t errors = ending->outcome == KSETTLE_OUTCOME_ERROR;
    const size_t tests = (gate ? ksettle_gate_count(gate) : 0) + own_cases;
    const size_t failures = cli_ending_unfinished(ending) + own_cases - errors;

    ksettle__buffer_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    for (const char *const *tag = KSETTLE_LIST("<testsuites", "  <testsuite"); *tag; tag++)
        ksettle__buffer_printf(
            out,
            "%s name=\"ksettle\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n",
            *tag, tests, failures, errors, (double)ending->elapsed_ms / 1000);
    for (const ksettle_item *item = NULL; gate && (item = ksettle_gate_next(gate, item));)
        put_item(out, item);
    if (own_cases > 0)
        put_gate(out, ending, errors > 0 ? "error" : "failure");
    ksettle__buffer_puts(out, "  </testsuite>\n</testsuites>\n");
    ksettle__escape_ci_commands(out, start, KSETTLE__SYNTAX_MARKUP);
}
