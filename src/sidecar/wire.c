#include "sidecar/wire.h"

#include <string.h>

enum {
    MOST_PARAMETERS = 8,
    PARAMETER_SIZE = 768,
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

static sidecar_reply *refuse_method(void)
{
    sidecar_reply *reply = sidecar_reply_line(405, "only GET and HEAD are allowed");
    if (reply)
        reply->headers = "Allow: GET, HEAD\r\n";
    return reply;
}

/* libwebsockets has split and decoded the query. */
static sidecar_reply *route_with_query(sidecar_server *server, struct lws *wsi, const char *path)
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
            return sidecar_reply_line(414, "the query is too long");
        /* It makes "/" of the nothing that follows a last "?" or "&". */
        if (strcmp(texts[i], "/") != 0)
            parameters[count++] = texts[i];
    }
    return server->route(&(sidecar_request){path, parameters}, server->arg);
}

sidecar_reply *sidecar_wire_route(sidecar_server *server, struct lws *wsi, const char *path,
                                  sidecar_framing *framing)
{
    *framing = (sidecar_framing){.head_only = has_header(wsi, WSI_TOKEN_HEAD_URI),
                                 .chunked = header_is(wsi, WSI_TOKEN_HTTP, "HTTP/1.1")};
    if (!framing->head_only && !has_header(wsi, WSI_TOKEN_GET_URI))
        return refuse_method();
    if (has_body(wsi))
        return sidecar_reply_line(413, "a request may not have a body");
    return route_with_query(server, wsi, path);
}

static const char *phrase_of(unsigned status)
{
    switch (status) {
    case 200:
        return "OK";
    case 400:
        return "Bad Request";
    case 404:
        return "Not Found";
    case 405:
        return "Method Not Allowed";
    case 413:
        return "Content Too Large";
    case 414:
        return "URI Too Long";
    default:
        return "Service Unavailable";
    }
}

static void put_head(ksettle__buffer *out, sidecar_framing *framing, const sidecar_reply *reply,
                     const ksettle__buffer *piece, bool last)
{
    ksettle__buffer_printf(out,
                           "HTTP/1.1 %u %s\r\n"
                           "Content-Type: %s\r\n"
                           "Cache-Control: no-store\r\n"
                           "X-Content-Type-Options: nosniff\r\n"
                           "Connection: close\r\n%s",
                           reply->status, phrase_of(reply->status), reply->content_type,
                           reply->headers ? reply->headers : "");
    framing->head_sent = true;
    framing->chunked &= !last;
    if (last)
        ksettle__buffer_printf(out, "Content-Length: %zu\r\n", piece->size);
    ksettle__buffer_puts(out, framing->chunked ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n");
}

void sidecar_wire_put(ksettle__buffer *out, sidecar_framing *framing, const sidecar_reply *reply,
                      const ksettle__buffer *piece, bool last)
{
    if (!framing->head_sent && (piece->size > 0 || last))
        put_head(out, framing, reply, piece, last);
    if (framing->head_only)
        return;
    const bool is_chunk = framing->chunked && piece->size > 0;
    if (is_chunk)
        ksettle__buffer_printf(out, "%zx\r\n", piece->size);
    ksettle__buffer_append(out, piece->data, piece->size);
    if (is_chunk)
        ksettle__buffer_puts(out, "\r\n");
    if (framing->chunked && last)
        ksettle__buffer_puts(out, "0\r\n\r\n");
}
