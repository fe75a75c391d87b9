#include "client/config/headers.h"

#include "base/error.h"
#include "base/text.h"
#include "object/yaml/encoding.h"

#include <stdlib.h>
#include <string.h>

typedef struct builder {
    ksettle__vector lines;
    const char *unsafe; /* the setting that holds a control character */
    bool failed;
} builder;

bool ksettle__header_safe(const char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == 0x7F)
            return false;
    return true;
}

static void add(builder *self, const char *setting, const char *start, const char *value)
{
    if (ksettle__text_empty(value))
        return;
    if (!ksettle__header_safe(value))
        self->unsafe = setting;
    char *line = ksettle__text_new("%s%s", start, value);
    if (!line || !ksettle__vector_push(&self->lines, line)) {
        free(line);
        self->failed = true;
    }
}

static void add_basic(builder *self, const char *username, const char *password)
{
    char *pair = ksettle__text_new("%s:%s", username ? username : "", password ? password : "");
    ksettle__buffer encoded = {0};
    if (pair && ksettle__encode_base64(pair, &encoded))
        add(self, "password", "Authorization: Basic ", encoded.data);
    else
        self->failed = true;
    ksettle__buffer_free(&encoded);
    free(pair);
}

/* The server percent-decodes the part of the name that is the key. */
static void add_extra(builder *self, const char *key, const char *value)
{
    ksettle__buffer start = {0};
    ksettle__buffer_puts(&start, "Impersonate-Extra-");
    for (; *key; key++)
        if (strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._", *key))
            ksettle__buffer_putc(&start, *key);
        else
            ksettle__buffer_printf(&start, "%%%02X", (unsigned char)*key);
    if (ksettle__buffer_puts(&start, ": "))
        add(self, "as-user-extra", start.data, value);
    else
        self->failed = true;
    ksettle__buffer_free(&start);
}

int ksettle__headers_new(const ksettle__settings *settings, const char *token,
                         const char ***headers, ksettle_error **error)
{
    builder self = {0};
    add(&self, "token", "Authorization: Bearer ", token);
    if (settings->username || settings->password)
        add_basic(&self, settings->username, settings->password);
    add(&self, "as", "Impersonate-User: ", settings->as_user);
    add(&self, "as-uid", "Impersonate-Uid: ", settings->as_uid);
    for (size_t i = 0; i < settings->as_groups.count; i++)
        add(&self, "as-groups", "Impersonate-Group: ", settings->as_groups.items[i]);
    for (size_t i = 0; i + 1 < settings->as_extras.count; i += 2)
        add_extra(&self, settings->as_extras.items[i], settings->as_extras.items[i + 1]);

    const bool whole = !self.unsafe && !self.failed && ksettle__vector_push(&self.lines, NULL);
    *headers = whole ? ksettle__list_copy((const char *const *)self.lines.items) : NULL;
    for (size_t i = 0; i < self.lines.count; i++)
        free(self.lines.items[i]);
    ksettle__vector_free(&self.lines);
    if (self.unsafe)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG,
                             "the value of \"%s\" holds a line break or a control character",
                             self.unsafe);
    return *headers ? 0 : KSETTLE__NOMEM(error);
}
