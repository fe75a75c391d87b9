#include "client/config/credential.h"

#include "base/error.h"
#include "base/file.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "client/config/connection.h"
#include "object/base64.h"
#include "object/yaml/yaml.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 4 * 1024 * 1024
};

typedef struct header_list {
    ksettle__vector lines;
    const char *unsafe; /* the setting that holds a control character */
    bool failed;
} header_list;

bool ksettle__header_safe(const char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == 0x7F)
            return false;
    return true;
}

static void add_header(header_list *self, const char *setting, const char *start, const char *value)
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

static void add_basic(header_list *self, const char *username, const char *password)
{
    char *pair =
        ksettle__text_new("%s:%s", ksettle__text_or(username, ""), ksettle__text_or(password, ""));
    ksettle__buffer encoded = {0};
    if (pair && ksettle__encode_base64(pair, &encoded))
        add_header(self, "password", "Authorization: Basic ", encoded.data);
    else
        self->failed = true;
    ksettle__buffer_free(&encoded);
    free(pair);
}

/* The server percent-decodes the part of the name that is the key. */
static void add_extra(header_list *self, const char *key, const char *value)
{
    ksettle__buffer start = {0};
    ksettle__buffer_puts(&start, "Impersonate-Extra-");
    for (; *key; key++)
        if (strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._", *key))
            ksettle__buffer_putc(&start, *key);
        else
            ksettle__buffer_printf(&start, "%%%02X", (unsigned char)*key);
    if (ksettle__buffer_puts(&start, ": "))
        add_header(self, "as-user-extra", start.data, value);
    else
        self->failed = true;
    ksettle__buffer_free(&start);
}

int ksettle__headers_new(const ksettle__settings *settings, const char *token,
                         const char ***headers, ksettle_error **error)
{
    header_list self = {0};
    add_header(&self, "token", "Authorization: Bearer ", token);
    if (settings->username || settings->password)
        add_basic(&self, settings->username, settings->password);
    add_header(&self, "as", "Impersonate-User: ", settings->as_user);
    add_header(&self, "as-uid", "Impersonate-Uid: ", settings->as_uid);
    for (size_t i = 0; i < settings->as_groups.count; i++)
        add_header(&self, "as-groups", "Impersonate-Group: ", settings->as_groups.items[i]);
    for (size_t i = 0; i + 1 < settings->as_extras.count; i += 2)
        add_extra(&self, settings->as_extras.items[i], settings->as_extras.items[i + 1]);

    const bool whole = !self.unsafe && !self.failed && ksettle__vector_push(&self.lines, NULL);
    *headers = NULL;
    if (whole)
        *headers = ksettle__list_copy((const char *const *)self.lines.items);
    for (size_t i = 0; i < self.lines.count; i++)
        free(self.lines.items[i]);
    ksettle__vector_free(&self.lines);
    if (self.unsafe)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG,
                             "the value of \"%s\" holds a line break or a control character",
                             self.unsafe);
    if (!*headers)
        return KSETTLE__NOMEM(error);
    return 0;
}

static int decode_part(const ksettle__part_data *found, ksettle__part part, char **text,
                       ksettle_error **error)
{
    if (!found->data)
        return 0;
    if (memchr(found->data, '\0', found->size))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is not %stext in UTF-8", found->origin,
                             part == KSETTLE__PART_TOKEN ? "" : "PEM ");
    ksettle__buffer copy = {0};
    ksettle__buffer_append(&copy, found->data, found->size);
    if (ksettle__text_starts_with(ksettle__buffer_text(&copy), KSETTLE__BOM))
        ksettle__buffer_consume(&copy, strlen(KSETTLE__BOM));
    if (part == KSETTLE__PART_TOKEN)
        ksettle__buffer_trim(&copy);
    int rc = 0;
    if (!copy.failed && copy.size == 0)
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is empty", found->origin);
    else if (!(*text = ksettle__buffer_take(&copy)))
        rc = KSETTLE__NOMEM(error);
    ksettle__buffer_free(&copy);
    return rc;
}

/* OpenSSL would otherwise ask on the terminal, and block the loop. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the type is OpenSSL's */
static int no_passphrase(char *buffer, int size, int writing, void *arg)
{
    (void)buffer, (void)size, (void)writing, (void)arg;
    return -1;
}

/* Whether there is a certificate, and the last block was written to its end. */
static bool is_whole_chain(const char *pem)
{
    const char *last = strstr(pem, "CERTIFICATE-----");
    if (!last)
        return false;
    for (const char *next = last; next; next = strstr(next + 1, "-----BEGIN"))
        last = next;
    const char *end = strstr(last, "-----END ");
    return end && strstr(end + 1 + strlen("-----"), "-----");
}

static int check_pair(char *const parts[], const ksettle__part_data found[], ksettle_error **error)
{
    const char *certificate_origin = found[KSETTLE__PART_CERTIFICATE].origin;
    const char *key_origin = found[KSETTLE__PART_KEY].origin;
    ERR_set_mark();
    BIO *chain_text = BIO_new_mem_buf(parts[KSETTLE__PART_CERTIFICATE], -1);
    BIO *key_text = BIO_new_mem_buf(parts[KSETTLE__PART_KEY], -1);
    X509 *leaf = NULL;
    EVP_PKEY *key = NULL;
    int rc = 0;
    if (!chain_text || !key_text)
        rc = KSETTLE__NOMEM(error);
    else if (!(leaf = PEM_read_bio_X509(chain_text, NULL, no_passphrase, NULL)))
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is not a valid certificate",
                           certificate_origin);
    else if (!(key = PEM_read_bio_PrivateKey(key_text, NULL, no_passphrase, NULL)))
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG,
                           "%s is not a PEM private key without a passphrase", key_origin);
    else if (X509_check_private_key(leaf, key) != 1)
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is not the key of %s", key_origin,
                           certificate_origin);
    EVP_PKEY_free(key);
    X509_free(leaf);
    BIO_free(key_text);
    BIO_free(chain_text);
    ERR_pop_to_mark();
    return rc;
}

static int check_parts(char *const parts[], const ksettle__part_data found[], ksettle_error **error)
{
    if (parts[KSETTLE__PART_TOKEN] && !ksettle__header_safe(parts[KSETTLE__PART_TOKEN]))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s holds a line break or a control character",
                             found[KSETTLE__PART_TOKEN].origin);
    for (size_t part = KSETTLE__PART_CA; part <= KSETTLE__PART_CERTIFICATE; part++)
        if (parts[part] && !is_whole_chain(parts[part]))
            return KSETTLE__FAIL(error, KSETTLE_ECONFIG,
                                 "%s holds no PEM certificate, or is cut short",
                                 found[part].origin);
    if (!parts[KSETTLE__PART_CERTIFICATE])
        return 0;
    return check_pair(parts, found, error);
}

/* Swaps the parts in, so that `parts` holds the old ones afterwards. */
static int replace_parts(ksettle__material *material, const ksettle__settings *settings,
                         char *parts[], ksettle__part first, ksettle__part last,
                         ksettle_error **error)
{
    const char *token = material->parts[KSETTLE__PART_TOKEN];
    if (first == KSETTLE__PART_TOKEN)
        token = parts[KSETTLE__PART_TOKEN];
    const char **headers;
    const int rc = ksettle__headers_new(settings, token, &headers, error);
    if (rc)
        return rc;
    free(material->headers);
    material->headers = headers;
    for (size_t part = first; part <= last; part++) {
        char *old = material->parts[part];
        material->parts[part] = parts[part];
        parts[part] = old;
    }
    material->credential = (ksettle__credential){
        .headers = headers,
        .ca = material->parts[KSETTLE__PART_CA],
        .certificate = material->parts[KSETTLE__PART_CERTIFICATE],
        .key = material->parts[KSETTLE__PART_KEY],
        .serial = material->credential.serial + 1,
    };
    return 0;
}

int ksettle__material_set(ksettle__material *material, const ksettle__settings *settings,
                          const ksettle__part_data found[KSETTLE__PART_COUNT], ksettle__part first,
                          ksettle__part last, ksettle_error **error)
{
    char *parts[KSETTLE__PART_COUNT] = {0};
    bool changed = !material->headers;
    int rc = 0;
    for (ksettle__part part = first; !rc && part <= last; part++) {
        rc = decode_part(&found[part], part, &parts[part], error);
        changed |= !ksettle__text_equal(parts[part], material->parts[part]);
    }
    if (!rc && changed && !(rc = check_parts(parts, found, error)))
        rc = replace_parts(material, settings, parts, first, last, error);
    for (size_t part = first; part <= last; part++)
        free(parts[part]);
    return rc;
}

void ksettle__material_free(ksettle__material *material)
{
    for (size_t part = 0; part < KSETTLE__PART_COUNT; part++)
        free(material->parts[part]);
    free(material->headers);
}

/* The parts that rotate together. */
static const struct part_group {
    ksettle__part first;
    ksettle__part last;
} groups[] = {
    {KSETTLE__PART_TOKEN, KSETTLE__PART_TOKEN},
    {KSETTLE__PART_CA, KSETTLE__PART_CA},
    {KSETTLE__PART_CERTIFICATE, KSETTLE__PART_KEY},
};

bool ksettle__rotation_has_files(const ksettle__settings *settings)
{
    for (size_t part = 0; part < KSETTLE__PART_COUNT; part++)
        if (settings->sources[part].path)
            return true;
    return false;
}

void ksettle__rotation_read(const ksettle__settings *settings, ksettle__reading *reading)
{
    for (size_t part = 0; part < KSETTLE__PART_COUNT; part++)
        if (settings->sources[part].path)
            reading->failures[part] = ksettle__file_read(settings->sources[part].path,
                                                         MAX_FILE_BYTES, &reading->contents[part]);
}

void ksettle__reading_free(ksettle__reading *reading)
{
    for (size_t part = 0; part < KSETTLE__PART_COUNT; part++)
        ksettle__buffer_free(&reading->contents[part]);
    *reading = (ksettle__reading){0};
}

static int apply_group(const ksettle__settings *settings, const ksettle__reading *reading,
                       const struct part_group *group, ksettle__material *material,
                       ksettle_error **error)
{
    ksettle__part_data found[KSETTLE__PART_COUNT] = {0};
    for (size_t part = group->first; part <= group->last; part++) {
        const ksettle__part_source *source = &settings->sources[part];
        const ksettle__buffer *contents = &reading->contents[part];
        const int failure = reading->failures[part];
        const char *text = source->text ? source->text : material->parts[part];
        if (failure == ENOMEM)
            return KSETTLE__NOMEM(error);
        if (failure && (material->parts[part] || !text))
            return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s cannot be read: %s", source->origin,
                                 strerror(failure));
        if (source->path && !failure)
            found[part] = (ksettle__part_data){ksettle__buffer_text(contents), contents->size,
                                               source->origin};
        else if (text)
            found[part] = (ksettle__part_data){text, strlen(text), source->origin};
    }
    return ksettle__material_set(material, settings, found, group->first, group->last, error);
}

/* A pipe, as from `<(command)`, would be empty the next time, or block for good. */
static void forget_pipes(ksettle__settings *settings)
{
    for (size_t part = 0; part < KSETTLE__PART_COUNT; part++) {
        ksettle__part_source *source = &settings->sources[part];
        struct stat status;
        if (source->path && stat(source->path, &status) == 0 && !S_ISREG(status.st_mode))
            source->path = source->text = NULL;
    }
}

int ksettle__rotation_start(ksettle__settings *settings, ksettle__material *material,
                            ksettle_error **error)
{
    ksettle__reading reading = {0};
    ksettle__rotation_read(settings, &reading);
    int rc = 0;
    for (size_t i = 0; !rc && i < KSETTLE__COUNT(groups); i++)
        rc = apply_group(settings, &reading, &groups[i], material, error);
    ksettle__reading_free(&reading);
    forget_pipes(settings);
    return rc;
}

int ksettle__rotation_apply(const ksettle__settings *settings, const ksettle__reading *reading,
                            ksettle__material *material, const ksettle__logger *logger)
{
    for (size_t i = 0; i < KSETTLE__COUNT(groups); i++) {
        if (!settings->sources[groups[i].first].path && !settings->sources[groups[i].last].path)
            continue;
        ksettle_error *error = NULL;
        const int rc = apply_group(settings, reading, &groups[i], material, &error);
        if (rc == KSETTLE_ECONFIG)
            ksettle__log(logger, KSETTLE_LOG_WARNING, "%s; keeping what was read before",
                         error->message);
        ksettle_error_free(error);
        if (rc == KSETTLE_ENOMEM)
            return rc;
    }
    return 0;
}

/* When a credential says that it is valid, in Unix seconds; 0 for what it does not say. */
typedef struct validity_period {
    int64_t not_before;
    int64_t not_after;
} validity_period;

/* The claims are the second of three parts, in base64url without padding. */
static bool decode_claims(const char *token, ksettle__buffer *claims)
{
    const char *dot = strchr(token, '.');
    if (!dot)
        return false;
    ksettle__buffer base64 = {0};
    for (const char *at = dot + 1; *at && *at != '.'; at++) {
        char digit = *at;
        if (digit == '-')
            digit = '+';
        else if (digit == '_')
            digit = '/';
        ksettle__buffer_putc(&base64, digit);
    }
    ksettle__buffer_append(&base64, "===", (4 - base64.size % 4) % 4);
    const bool decoded =
        !base64.failed && ksettle__decode_base64(ksettle__buffer_text(&base64), claims);
    ksettle__buffer_free(&base64);
    return decoded;
}

static int64_t time_claim(const json_t *claims, const char *name)
{
    const double seconds = json_number_value(json_object_get(claims, name));
    const double year_9999 = 253370764800.0;
    if (seconds > 0 && seconds < year_9999)
        return (int64_t)seconds;
    return 0;
}

/* Only a JSON Web Token says. Its signature is not checked. */
static validity_period token_validity(const char *token)
{
    validity_period validity = {0};
    ksettle__buffer text = {0};
    ksettle__yaml *yaml = NULL;
    if (decode_claims(token, &text) &&
        !ksettle__yaml_parse(text.data, text.size, "", &yaml, NULL)) {
        const json_t *claims = json_array_get(ksettle__yaml_documents(yaml), 0);
        validity = (validity_period){time_claim(claims, "nbf"), time_claim(claims, "exp")};
    }
    ksettle__yaml_free(yaml);
    ksettle__buffer_free(&text);
    return validity;
}

static int64_t unix_seconds(const ASN1_TIME *time)
{
    static const struct tm epoch = {.tm_year = 70, .tm_mday = 1};
    struct tm parts;
    int days;
    int seconds;
    if (!ASN1_TIME_to_tm(time, &parts) || !OPENSSL_gmtime_diff(&days, &seconds, &epoch, &parts))
        return 0;
    return (int64_t)days * 24 * 60 * 60 + seconds;
}

/* Of the first certificate. */
static validity_period certificate_validity(const char *pem)
{
    validity_period validity = {0};
    ERR_set_mark();
    BIO *text = BIO_new_mem_buf(pem, -1);
    X509 *leaf = text ? PEM_read_bio_X509(text, NULL, no_passphrase, NULL) : NULL;
    if (leaf) {
        validity.not_before = unix_seconds(X509_get0_notBefore(leaf));
        validity.not_after = unix_seconds(X509_get0_notAfter(leaf));
    }
    X509_free(leaf);
    BIO_free(text);
    ERR_pop_to_mark();
    return validity;
}

/* Writes why `what` is not valid at that time, and leaves `out` alone if it is. */
static void explain_validity(validity_period validity, const char *what, int64_t now_s,
                             char out[KSETTLE__FLAW_SIZE])
{
    char when[KSETTLE__TIMESTAMP_SIZE];
    if (validity.not_after != 0 && now_s >= validity.not_after) {
        ksettle__timestamp_format(when, validity.not_after);
        ksettle__text_format(out, KSETTLE__FLAW_SIZE, "the %s expired at %s", what, when);
    } else if (now_s + 1 < validity.not_before) { /* `now_s` was rounded down */
        ksettle__timestamp_format(when, validity.not_before);
        ksettle__text_format(out, KSETTLE__FLAW_SIZE, "the %s is not valid before %s", what, when);
    }
}

void ksettle__material_explain(const ksettle__material *material, int64_t now_s,
                               char out[KSETTLE__FLAW_SIZE])
{
    const char *token = material->parts[KSETTLE__PART_TOKEN];
    const char *certificate = material->parts[KSETTLE__PART_CERTIFICATE];
    *out = '\0';
    if (token)
        explain_validity(token_validity(token), "token", now_s, out);
    if (certificate && !*out)
        explain_validity(certificate_validity(certificate), "client certificate", now_s, out);
}
