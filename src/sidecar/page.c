#include "sidecar/page.h"

#include "base/macros.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "/page/"
#define INDEX "index.html"

/* Nothing runs or loads but these files, and no script can turn text into markup. */
#define POLICY                                                                                     \
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "                                \
    "require-trusted-types-for 'script'; trusted-types worker"

typedef struct page_file {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} page_file;

static const page_file files[] = {
#include "sidecar_page.inc"
};

typedef struct file_response {
    ksettle__response base;
    const page_file *file;
} file_response;

static ksettle__response_step produce(ksettle__response *response, ksettle__buffer *out)
{
    const page_file *file = ((const file_response *)response)->file;
    ksettle__buffer_append(out, file->bytes, file->size);
    return KSETTLE__RESPONSE_DONE;
}

static const char *type_of(const char *name)
{
    if (strcmp(name, INDEX) == 0)
        return "text/html; charset=utf-8";
    if (strstr(name, ".css"))
        return "text/css; charset=utf-8";
    return "text/javascript; charset=utf-8";
}

static ksettle__response *respond_with(const char *name)
{
    const page_file *file = NULL;
    for (size_t i = 0; i < KSETTLE__COUNT(files); i++)
        if (strcmp(files[i].name, name) == 0)
            file = &files[i];
    assert(file && file->size <= KSETTLE__PIECE_SIZE);
    file_response *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (file_response){.base = {.produce = produce,
                                     .status = 200,
                                     .content_type = type_of(name),
                                     .header_name = "Content-Security-Policy:",
                                     .header_value = POLICY},
                            .file = file};
    return &self->base;
}

ksettle__response *sidecar_page_response(void)
{
    return respond_with(INDEX);
}

static ksettle__response *route_file(const ksettle__server_request *request, void *arg)
{
    (void)arg;
    return respond_with(request->path + strlen(FOLDER));
}

int sidecar_page_add_files(ksettle__server *server, ksettle_error **error)
{
    int rc = 0;
    for (size_t i = 0; !rc && i < KSETTLE__COUNT(files); i++) {
        char path[64];
        ksettle__text_format(path, sizeof path, FOLDER "%s", files[i].name);
        if (strcmp(files[i].name, INDEX) != 0)
            rc = ksettle__server_add_route(server, path, route_file, NULL, error);
    }
    return rc;
}
