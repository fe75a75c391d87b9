/* The input is a server's URL, a line break, and a NO_PROXY list. */
#include "client/net/url.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    char *list = text + strcspn(text, "\n");
    if (*list)
        *list++ = '\0';
    ksettle__proxy_excludes(list, "10.0.0.1", 443);
    ksettle__proxy_excludes(list, "api.example.test", 443);

    ksettle__url url;
    if (ksettle__url_parse(text, "the URL", &url, NULL) == 0) {
        ksettle__proxy_excludes(list, url.host, url.port);
        /* These go into a request's head as they are. */
        if (strpbrk(url.authority, " \r\n") || strpbrk(url.path, " \r\n"))
            abort();
        ksettle__url_free(&url);
    }
    free(text);
    return 0;
}
