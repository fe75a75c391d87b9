#include "base/ci_commands.h"

#include <string.h>

static const struct {
    const char *colon;
    const char *bracket;
} escapes[] = {
    [KSETTLE__SYNTAX_TEXT] = {"\\:", "\\["},
    [KSETTLE__SYNTAX_JSON] = {"\\u003a", "\\u005b"},
    [KSETTLE__SYNTAX_MARKUP] = {"&#58;", "&#91;"},
};

static bool is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

const char *ksettle__ci_scan(ksettle__ci_scanner *scanner, char byte, ksettle__ci_syntax syntax)
{
    /* A runner may trim or ignore any character outside ASCII, such as a zero-width space. */
    if ((unsigned char)byte >= 0x80 || (!scanner->in_line && (byte == ' ' || byte == '\t')))
        return NULL;

    const ksettle__ci_scanner before = *scanner;
    *scanner = (ksettle__ci_scanner){.in_line = byte != '\n' && byte != '\r',
                                     .after_colon = byte == ':' && !before.in_line};
    if (byte == '#') {
        scanner->hashes = before.hashes > 0 && !before.in_word ? 2 : 1;
    } else if (is_letter(byte) && before.hashes == 2) {
        scanner->hashes = 2;
        scanner->in_word = true;
    }
    if (byte == ':' && before.after_colon)
        return escapes[syntax].colon;
    if (byte == '[' && before.hashes == 2)
        return escapes[syntax].bracket;
    return NULL;
}

bool ksettle__escape_ci_commands(ksettle__buffer *buffer, size_t start, ksettle__ci_syntax syntax)
{
    ksettle__ci_scanner scanner = {0};
    ksettle__buffer escaped = {0};
    size_t copied = start;
    for (size_t i = start; i < buffer->size; i++) {
        /* Inside a line, only a hash can begin a mark. */
        if (scanner.in_line && !scanner.after_colon && !scanner.hashes &&
            (i += strcspn(buffer->data + i, "#\r\n")) >= buffer->size)
            break;
        const char *escape = ksettle__ci_scan(&scanner, buffer->data[i], syntax);
        if (!escape)
            continue;
        ksettle__buffer_append(&escaped, buffer->data + copied, i - copied);
        ksettle__buffer_puts(&escaped, escape);
        copied = i + 1;
    }
    if (copied > start) {
        ksettle__buffer_append(&escaped, buffer->data + copied, buffer->size - copied);
        buffer->size = start;
        buffer->data[start] = '\0';
        buffer->failed |= escaped.failed;
        ksettle__buffer_append(buffer, escaped.data, escaped.size);
    }
    ksettle__buffer_free(&escaped);
    return !buffer->failed;
}
