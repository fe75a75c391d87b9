#include "client/net/url.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

/* What libcurl found; a part that is absent is NULL. */
typedef struct url_parts {
    char *scheme;
    char *host;
    char *zone;
    char *port;
    char *path;
    char *user;
    char *password;
} url_parts;

static uint16_t default_port(const char *scheme)
{
    if (strcmp(scheme, "http") == 0)
        return 80;
    if (strcmp(scheme, "https") == 0)
        return 443;
    return strcmp(scheme, "socks5") == 0 || strcmp(scheme, "socks5h") == 0 ? 1080 : 0;
}

static CURLUcode split(const char *text, url_parts *parts)
{
    const struct {
        char **value;
        CURLUPart part;
        unsigned flags;
        CURLUcode absent;
    } wanted[] = {
        {&parts->scheme, CURLUPART_SCHEME, 0, CURLUE_OK},
        {&parts->host, CURLUPART_HOST, 0, CURLUE_OK},
        {&parts->zone, CURLUPART_ZONEID, 0, CURLUE_NO_ZONEID},
        {&parts->port, CURLUPART_PORT, 0, CURLUE_NO_PORT},
        {&parts->path, CURLUPART_PATH, 0, CURLUE_OK},
        {&parts->user, CURLUPART_USER, CURLU_URLDECODE, CURLUE_NO_USER},
        {&parts->password, CURLUPART_PASSWORD, CURLU_URLDECODE, CURLUE_NO_PASSWORD},
    };
    CURLU *handle = curl_url();
    if (!handle)
        return CURLUE_OUT_OF_MEMORY;
    CURLUcode code = curl_url_set(handle, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME);
    for (size_t i = 0; code == CURLUE_OK && i < KSETTLE__COUNT(wanted); i++) {
        code = curl_url_get(handle, wanted[i].part, wanted[i].value, wanted[i].flags);
        if (code == wanted[i].absent)
            code = CURLUE_OK;
    }
    curl_url_cleanup(handle);
    return code;
}

static void free_parts(url_parts *parts)
{
    curl_free(parts->scheme);
    curl_free(parts->host);
    curl_free(parts->zone);
    curl_free(parts->port);
    curl_free(parts->path);
    curl_free(parts->user);
    curl_free(parts->password);
}

static void tidy(url_parts *parts)
{
    for (char *letter = parts->host; *letter; letter++) {
        if (*letter >= 'A' && *letter <= 'Z')
            *letter = (char)(*letter - 'A' + 'a');
    }
    for (size_t end = strlen(parts->path); end > 0 && parts->path[end - 1] == '/'; end--)
        parts->path[end - 1] = '\0';
}

static bool assemble(const url_parts *parts, ksettle__url *url)
{
    const bool bracketed = parts->host[0] == '[';
    const char *colon = parts->port ? ":" : "";
    const char *port = parts->port ? parts->port : "";

    url->host = bracketed ? strndup(parts->host + 1, strlen(parts->host) - 2) : strdup(parts->host);
    url->authority = ksettle__text_new("%s%s%s", parts->host, colon, port);
    if (!url->host || !url->authority)
        return false;
    if (parts->zone) {
        url->node = ksettle__text_new("%s%%%s", url->host, parts->zone);
        url->text = ksettle__text_new("%s://[%s%%25%s]%s%s%s", parts->scheme, url->host,
                                      parts->zone, colon, port, parts->path);
    } else {
        url->node = strdup(url->host);
        url->text = ksettle__text_new("%s://%s%s", parts->scheme, url->authority, parts->path);
    }
    return url->node && url->text && ksettle__text_copy(&url->scheme, parts->scheme) &&
           ksettle__text_copy(&url->path, parts->path) &&
           ksettle__text_copy(&url->user, parts->user) &&
           ksettle__text_copy(&url->password, parts->password);
}

static int read_parts(url_parts *parts, const char *what, ksettle__url *url, ksettle_error **error)
{
    if (!default_port(parts->scheme))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s has the unknown scheme \"%s\"", what,
                             parts->scheme);
    url->port =
        parts->port ? (uint16_t)strtoul(parts->port, NULL, 10) : default_port(parts->scheme);
    if (!url->port)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s has the port 0", what);
    tidy(parts);
    return assemble(parts, url) ? 0 : KSETTLE__NOMEM(error);
}

int ksettle__url_parse(const char *text, const char *what, ksettle__url *url, ksettle_error **error)
{
    *url = (ksettle__url){0};
    if (!strstr(text, "://"))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s must start with https:// or http://",
                             what);
    url_parts parts = {0};
    const CURLUcode code = split(text, &parts);
    int rc;
    if (code == CURLUE_OK)
        rc = read_parts(&parts, what, url, error);
    else if (code == CURLUE_OUT_OF_MEMORY)
        rc = KSETTLE__NOMEM(error);
    else
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is not valid: %s", what,
                           curl_url_strerror(code));
    free_parts(&parts);
    if (rc)
        ksettle__url_free(url);
    return rc;
}

void ksettle__url_free(ksettle__url *url)
{
    free(url->scheme);
    free(url->host);
    free(url->node);
    free(url->authority);
    free(url->path);
    free(url->text);
    free(url->user);
    free(url->password);
    *url = (ksettle__url){0};
}

bool ksettle__url_is(const ksettle__url *url, const char *scheme)
{
    return ksettle__text_equal(url->scheme, scheme);
}

bool ksettle__ip_parse(const char *text, ksettle__ip *ip)
{
    *ip = (ksettle__ip){.bytes = {[10] = 0xff, [11] = 0xff}};
    return inet_pton(AF_INET, text, &ip->bytes[12]) == 1 ||
           inet_pton(AF_INET6, text, ip->bytes) == 1;
}
