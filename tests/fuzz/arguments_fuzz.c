/* Command lines, as words separated by NUL, and each word as a duration. */
#include "base/time.h"
#include "cli/arguments.h"
#include "cli/help.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_duration(const char *word)
{
    uint32_t ms;
    uint32_t again;
    char text[KSETTLE__DURATION_SIZE];
    if (!ksettle__duration_parse(word, &ms))
        return;
    if (ms > KSETTLE__DURATION_MAX_MS ||
        !ksettle__duration_parse(ksettle__duration_format(text, ms), &again) || again > ms ||
        (again == 0) != (ms == 0))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    char **words = calloc(size + 1, sizeof *words);
    if (!text || !words)
        abort();
    memcpy(text, data, size);
    size_t count = 0;
    for (char *word = text; word < text + size; word += strlen(word) + 1) {
        words[count++] = word;
        check_duration(word);
    }

    cli_arguments arguments;
    ksettle_error *error = NULL;
    const int rc = cli_arguments_parse(&arguments, words, &error);
    if ((rc != 0) != (error != NULL))
        abort();
    ksettle_error_free(error);
    cli_arguments_free(&arguments);

    ksettle__buffer completions = {0};
    cli_complete(&completions, words);
    ksettle__buffer_free(&completions);
    free(words);
    free(text);
    return 0;
}
