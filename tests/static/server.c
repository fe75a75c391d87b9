/*
 * An API server with one namespace, on port 6443 of loopback, whose only key exchange is
 * X25519MLKEM768. Its one argument is a file with its certificate and key.
 */
#include <netinet/in.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <unistd.h>

static const char reply[] =
    "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n"
    "{\"kind\":\"NamespaceList\",\"metadata\":{\"resourceVersion\":\"1\"},"
    "\"items\":[{\"metadata\":{\"name\":\"default\",\"uid\":\"a\",\"resourceVersion\":\"1\"}}]}";

int main(int argc, char **argv)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(6443), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (argc != 2 || listener < 0 || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set1_groups_list(context, "X25519MLKEM768") ||
        !SSL_CTX_use_certificate_chain_file(context, argv[1]) ||
        !SSL_CTX_use_PrivateKey_file(context, argv[1], SSL_FILETYPE_PEM) ||
        bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 8) != 0) {
        perror("cannot start the server");
        ERR_print_errors_fp(stderr);
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    puts("listening");
    fflush(stdout);
    for (int fd; (fd = accept(listener, NULL, NULL)) >= 0; close(fd)) {
        char request[4096];
        SSL *tls = SSL_new(context);
        if (SSL_set_fd(tls, fd) && SSL_accept(tls) == 1 &&
            SSL_read(tls, request, sizeof request) > 0 &&
            SSL_write(tls, reply, sizeof reply - 1) > 0)
            SSL_shutdown(tls);
        SSL_free(tls);
    }
    return 1;
}
