#include "server/wire.h"

#include "base/macros.h"
#include "base/text.h"

#include <string.h>

enum {
    MOST_PARAMETERS = 8,
    PARAMETER_SIZE = 768,
    HEAD_SIZE = 1024,
};

static bool has_header(struct lws *wsi, enum lws_token_indexes token)
{
    return lws_hdr_total_length(wsi, token) > 0;
}

static bool header_is(struct lws *wsi, enum lws_token_indexes token, const char *wanted)
{
    char value[16];
    return lws_hdr_copy(wsi, value, sizeof value, token) > 0 && strcmp(value, wanted) == 0;
}

static bool has_body(struct lws *wsi)
{
    return has_header(wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING) ||
           (has_header(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH) &&
            !header_is(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH, "0"));
}

static ksettle__response *refuse_method(void)
{
    ksettle__response *response = ksettle__response_line(405, "only GET and HEAD are allowed");
    if (response) {
        response->header_name = "Allow:";
        response->header_value = "GET, HEAD";
    }
    return response;
}

/* libwebsockets has split and decoded the query. */
static ksettle__response *route_with_query(struct lws *wsi, const char *path,
                                           ksettle__route_fn route, void *arg)
{
    char texts[MOST_PARAMETERS + 1][PARAMETER_SIZE];
    const char *parameters[MOST_PARAMETERS + 1] = {0};
    size_t count = 0;
    for (int i = 0; i <= MOST_PARAMETERS; i++) {
        const int length = lws_hdr_fragment_length(wsi, WSI_TOKEN_HTTP_URI_ARGS, i);
        if (length == 0)
            continue;
        if (i == MOST_PARAMETERS ||
            lws_hdr_copy_fragment(wsi, texts[i], PARAMETER_SIZE, WSI_TOKEN_HTTP_URI_ARGS, i) < 0)
            return ksettle__response_line(414, "the query is too long");
        /* It makes "/" of the nothing that follows a last "?" or "&". */
        if (strcmp(texts[i], "/") != 0)
            parameters[count++] = texts[i];
    }
    return route(&(ksettle__server_request){path, parameters}, arg);
}

ksettle__response *ksettle__wire_route(ksettle__wire *wire, struct lws *wsi, const char *path,
                                       ksettle__route_fn route, void *arg)
{
    *wire = (ksettle__wire){.wsi = wsi,
                            .head_only = has_header(wsi, WSI_TOKEN_HEAD_URI),
                            .chunked = header_is(wsi, WSI_TOKEN_HTTP, "HTTP/1.1")};
    if (!wire->head_only && !has_header(wsi, WSI_TOKEN_GET_URI))
        return refuse_method();
    if (has_body(wsi))
        return ksettle__response_line(413, "a request may not have a body");
    return route_with_query(wsi, path, route, arg);
}

/* `whole` is NULL unless the body has just this one piece. False if the head is too long. */
static bool put_head(ksettle__buffer *out, const ksettle__wire *wire,
                     const ksettle__response *response, const ksettle__buffer *whole)
{
    char length[sizeof "18446744073709551615"];
    struct {
        const char *name;
        const char *value;
    } headers[] = {
        {"Content-Type:", response->content_type},
        {response->header_name, response->header_value},
        {NULL, NULL},
    };
    if (whole) {
        ksettle__text_format(length, sizeof length, "%zu", whole->size);
        headers[2].name = "Content-Length:";
        headers[2].value = length;
    } else if (wire->chunked) {
        headers[2].name = "Transfer-Encoding:";
        headers[2].value = "chunked";
    }

    unsigned char head[HEAD_SIZE];
    unsigned char *at = head;
    unsigned char *const end = head + sizeof head;
    if (lws_add_http_header_status(wire->wsi, response->status, &at, end) != 0)
        return false;
    for (size_t i = 0; i < KSETTLE__COUNT(headers); i++) {
        if (headers[i].name &&
            lws_add_http_header_by_name(wire->wsi, (const unsigned char *)headers[i].name,
                                        (const unsigned char *)headers[i].value,
                                        (int)strlen(headers[i].value), &at, end) != 0)
            return false;
    }
    return lws_finalize_http_header(wire->wsi, &at, end) == 0 &&
           ksettle__buffer_append(out, head, (size_t)(at - head));
}

/* libwebsockets makes no chunks for a server. */
static void put_chunk(ksettle__buffer *out, const ksettle__buffer *piece, bool last)
{
    if (piece->size > 0) {
        ksettle__buffer_printf(out, "%zx\r\n", piece->size);
        ksettle__buffer_append(out, piece->data, piece->size);
        ksettle__buffer_puts(out, "\r\n");
    }
    if (last)
        ksettle__buffer_puts(out, "0\r\n\r\n");
}

bool ksettle__wire_send(ksettle__wire *wire, const ksettle__response *response,
                        const ksettle__buffer *piece, bool last, ksettle__buffer *packet)
{
    static const char headroom[LWS_PRE];
    if (piece->failed)
        return false;
    if (piece->size == 0 && !last)
        return true;
    ksettle__buffer_clear(packet);
    ksettle__buffer_append(packet, headroom, sizeof headroom);
    if (!wire->head_sent) {
        wire->head_sent = true;
        wire->chunked = wire->chunked && !last;
        if (!put_head(packet, wire, response, last ? piece : NULL))
            return false;
    }
    if (!wire->head_only && wire->chunked)
        put_chunk(packet, piece, last);
    else if (!wire->head_only)
        ksettle__buffer_append(packet, piece->data, piece->size);
    if (packet->failed)
        return false;
    return packet->size == LWS_PRE || lws_write(wire->wsi, (unsigned char *)packet->data + LWS_PRE,
                                                packet->size - LWS_PRE, LWS_WRITE_HTTP) >= 0;
}
