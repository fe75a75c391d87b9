#include "support/peer.h"

#include "support/scratch.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <netinet/tcp.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FRAME_TEXT = 0x81,
    FRAME_CLOSE = 0x88,
    FRAME_PING = 0x89,
    FRAME_PONG = 0x8a,
};

peer *peer_new(int fd)
{
    peer *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    self->fd = fd;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return self;
}

static SSL *start_tls(peer *self, SSL_CTX *context)
{
    self->tls = SSL_new(context);
    SSL_set_fd(self->tls, self->fd);
    /* A proxy reads when poll() says so, and must not block after a session ticket. */
    SSL_clear_mode(self->tls, SSL_MODE_AUTO_RETRY);
    return self->tls;
}

bool peer_accept(peer *self, SSL_CTX *tls)
{
    return SSL_accept(start_tls(self, tls)) == 1;
}

peer *peer_connect(int port, SSL_CTX *tls)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    peer *self = peer_new(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (connect(self->fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        (!tls || SSL_connect(start_tls(self, tls)) == 1))
        return self;
    peer_free(self);
    return NULL;
}

void peer_free(peer *self)
{
    if (!self)
        return;
    peer_free(self->upstream);
    SSL_free(self->tls);
    close(self->fd);
    ksettle__buffer_free(&self->unread);
    free(self);
}

void peer_cut(peer *self)
{
    shutdown(self->fd, SHUT_RDWR);
}

bool peer_write(peer *self, const void *data, size_t size)
{
    if (size == 0)
        return true;
    if (self->tls)
        return SSL_write_ex(self->tls, data, size, &size) == 1;
    return send(self->fd, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

bool peer_receive(peer *self)
{
    char block[16384]; /* a whole TLS record, so that OpenSSL keeps nothing from poll() */
    const int size = self->tls ? SSL_read(self->tls, block, sizeof block)
                               : (int)recv(self->fd, block, sizeof block, 0);
    if (size > 0)
        return ksettle__buffer_append(&self->unread, block, (size_t)size);
    return self->tls && SSL_get_error(self->tls, size) == SSL_ERROR_WANT_READ;
}

static bool receive_until(peer *self, size_t size)
{
    while (self->unread.size < size)
        if (!peer_receive(self))
            return false;
    return true;
}

static char *take(peer *self, size_t size)
{
    ksettle__buffer taken = {0};
    ksettle__buffer_append(&taken, self->unread.data, size);
    ksettle__buffer_consume(&self->unread, size);
    return ksettle__buffer_take(&taken);
}

static const char *find_header(const char *head, const char *name)
{
    const size_t length = strlen(name);
    for (const char *line = head; (line = strchr(line, '\n'));) {
        line++;
        if (strncasecmp(line, name, length) == 0 && line[length] == ':')
            return line + length + 1 + strspn(line + length + 1, " ");
    }
    return NULL;
}

const char *request_header(const http_request *request, const char *name)
{
    const char *value = find_header(request->head, name);
    return value ? textf("%.*s", (int)strcspn(value, "\r"), value) : NULL;
}

bool request_matches(const http_request *request, const char *pattern)
{
    ksettle__buffer glob = {0};
    ksettle__buffer_putc(&glob, '*');
    for (; pattern && *pattern; pattern++)
        ksettle__buffer_printf(&glob, *pattern == '*' ? "%c" : "\\%c", *pattern);
    ksettle__buffer_putc(&glob, '*');
    const bool matches = fnmatch(ksettle__buffer_text(&glob), request->head, FNM_CASEFOLD) == 0;
    ksettle__buffer_free(&glob);
    return matches;
}

bool peer_read_request(peer *self, http_request *request)
{
    const char *end;
    while (!(end = strstr(ksettle__buffer_text(&self->unread), "\r\n\r\n")))
        if (!peer_receive(self))
            return false;
    *request = (http_request){.head = take(self, (size_t)(end - self->unread.data) + 4)};

    if (find_header(request->head, "Expect")) {
        static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
        peer_write(self, go_on, strlen(go_on));
    }
    const char *length = find_header(request->head, "Content-Length");
    request->body_size = length ? strtoul(length, NULL, 10) : 0;
    if (!receive_until(self, request->body_size)) {
        request_free(request);
        return false;
    }
    request->body = take(self, request->body_size);
    return true;
}

void request_free(http_request *request)
{
    free(request->head);
    free(request->body);
}

static bool write_and_free(peer *self, ksettle__buffer *bytes)
{
    const bool written = !bytes->failed && peer_write(self, bytes->data, bytes->size);
    ksettle__buffer_free(bytes);
    return written;
}

static bool write_formatted(peer *self, const char *format, ...) KSETTLE_PRINTF(2, 3);

static bool write_formatted(peer *self, const char *format, ...)
{
    ksettle__buffer text = {0};
    va_list args;
    va_start(args, format);
    ksettle__buffer_vprintf(&text, format, args);
    va_end(args);
    return write_and_free(self, &text);
}

bool peer_reply(peer *self, int status, const char *headers, const char *body)
{
    const bool is_typed = headers && strcasestr(headers, "Content-Type:");
    return write_formatted(self, "HTTP/1.1 %d Scripted\r\n%s%sContent-Length: %zu\r\n\r\n%s",
                           status, is_typed ? "" : "Content-Type: application/json\r\n",
                           headers ? headers : "", strlen(body), body);
}

bool peer_stream_start(peer *self, const http_request *request)
{
    const char *key = request_header(request, "Sec-WebSocket-Key");
    self->is_websocket = key != NULL;
    if (!key)
        return write_formatted(self, "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
                                     "Transfer-Encoding: chunked\r\n\r\n");

    const char *salted = textf("%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key); /* RFC 6455 */
    unsigned char digest[SHA_DIGEST_LENGTH];
    unsigned char accept[2 * SHA_DIGEST_LENGTH];
    EVP_Digest(salted, strlen(salted), digest, NULL, EVP_sha1(), NULL);
    EVP_EncodeBlock(accept, digest, sizeof digest);
    return write_formatted(self,
                           "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                           "Connection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n",
                           accept);
}

bool peer_send_frame(peer *self, unsigned first_byte, const void *data, size_t size)
{
    const int length_bytes = size < 126 ? 0 : size <= UINT16_MAX ? 2 : 8;
    ksettle__buffer frame = {0};
    ksettle__buffer_putc(&frame, (char)first_byte);
    ksettle__buffer_putc(&frame, (char)(length_bytes == 0 ? size : length_bytes == 2 ? 126 : 127));
    for (int i = length_bytes - 1; i >= 0; i--)
        ksettle__buffer_putc(&frame, (char)((uint64_t)size >> (8 * i)));
    ksettle__buffer_append(&frame, data, size);
    return write_and_free(self, &frame);
}

bool peer_stream_send(peer *self, const char *text)
{
    if (self->is_websocket)
        return peer_send_frame(self, FRAME_TEXT, text, strlen(text));
    return write_formatted(self, "%zx\r\n%s\n\r\n", strlen(text) + 1, text);
}

bool peer_stream_end(peer *self)
{
    if (!self->is_websocket)
        return write_formatted(self, "0\r\n\r\n");
    const bool sent = peer_send_frame(self, FRAME_CLOSE, "\x03\xe8", 2); /* 1000: a normal end */
    peer_hold(self);
    return sent;
}

/* A watcher sends only control frames: two bytes, a mask of four, and at most 125 more. */
static bool answer_frame(peer *self)
{
    if (!receive_until(self, 2))
        return false;
    const size_t size = self->unread.data[1] & 0x7f;
    if (!receive_until(self, 6 + size))
        return false;
    unsigned char *frame = (unsigned char *)self->unread.data;
    for (size_t i = 0; i < size; i++)
        frame[6 + i] ^= frame[2 + i % 4];
    const bool goes_on = frame[0] == FRAME_PING ? peer_send_frame(self, FRAME_PONG, frame + 6, size)
                                                : frame[0] != FRAME_CLOSE;
    ksettle__buffer_consume(&self->unread, 6 + size);
    return goes_on;
}

void peer_hold(peer *self)
{
    if (!self->is_websocket)
        peer_ignore(self);
    else
        while (answer_frame(self))
            continue;
    peer_cut(self);
}

void peer_ignore(peer *self)
{
    while (peer_receive(self))
        ksettle__buffer_clear(&self->unread);
}
