/*
 * getaddrinfo() on c-ares, which the static file's compiler links in place of musl's. libcurl,
 * libuv and ksettle all look names up through it.
 *
 * musl asks every name server at once and believes the first, and applies the search list only to
 * names with fewer than `ndots` dots. c-ares follows resolv.conf as glibc and Go do.
 */
#include <ares.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The linker's --wrap gives these their names. */
int musl_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                     struct addrinfo **result) __asm__("__real_getaddrinfo");
void musl_freeaddrinfo(struct addrinfo *list) __asm__("__real_freeaddrinfo");
int resolver_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                         struct addrinfo **result) __asm__("__wrap_getaddrinfo");
void resolver_freeaddrinfo(struct addrinfo *list) __asm__("__wrap_freeaddrinfo");

struct entry {
    struct addrinfo info;
    struct sockaddr_storage address;
};

struct answer {
    bool done;
    int status;
    struct ares_addrinfo *found;
};

void resolver_freeaddrinfo(struct addrinfo *list)
{
    while (list != NULL) {
        struct addrinfo *next = list->ai_next;
        free(list);
        list = next;
    }
}

/* Appends an entry for each kind of socket that `hints` allows. musl still parses the numbers. */
static int append_numeric(struct addrinfo **list, const char *address, const char *service,
                          struct addrinfo hints)
{
    struct addrinfo *parsed = NULL;
    hints.ai_flags |= AI_NUMERICHOST;
    int failure = musl_getaddrinfo(address, service, &hints, &parsed);
    if (failure != 0)
        return failure;

    while (*list != NULL)
        list = &(*list)->ai_next;
    for (const struct addrinfo *next = parsed; next != NULL; next = next->ai_next) {
        struct entry *entry = calloc(1, sizeof *entry);
        if (entry == NULL) {
            failure = EAI_MEMORY;
            break;
        }
        entry->info = *next;
        entry->info.ai_addr = memcpy(&entry->address, next->ai_addr, next->ai_addrlen);
        entry->info.ai_canonname = NULL;
        entry->info.ai_next = NULL;
        *list = &entry->info;
        list = &entry->info.ai_next;
    }
    musl_freeaddrinfo(parsed);
    return failure;
}

static void on_answer(void *arg, int status, int timeouts, struct ares_addrinfo *found)
{
    (void)timeouts;
    *(struct answer *)arg = (struct answer){.done = true, .status = status, .found = found};
}

/* Waits for one event or time-out, and hands it to c-ares. */
static void poll_channel(ares_channel_t *channel)
{
    ares_socket_t sockets[ARES_GETSOCK_MAXNUM];
    struct pollfd polled[ARES_GETSOCK_MAXNUM] = {{0}};
    unsigned wanted = (unsigned)ares_getsock(channel, sockets, ARES_GETSOCK_MAXNUM);
    nfds_t count = 0;
    for (; count < ARES_GETSOCK_MAXNUM && ARES_GETSOCK_READABLE(wanted, count); count++) {
        polled[count] = (struct pollfd){.fd = sockets[count], .events = POLLIN};
        if (ARES_GETSOCK_WRITABLE(wanted, count))
            polled[count].events |= POLLOUT;
    }

    struct timeval longest = {.tv_sec = 1};
    struct timeval soonest;
    const struct timeval *wait = ares_timeout(channel, &longest, &soonest);
    if (poll(polled, count, (int)(wait->tv_sec * 1000 + wait->tv_usec / 1000 + 1)) < 0 &&
        errno != EINTR) {
        ares_cancel(channel);
        return;
    }

    ares_fd_events_t events[ARES_GETSOCK_MAXNUM] = {{0}};
    for (nfds_t i = 0; i < count; i++) {
        events[i].fd = polled[i].fd;
        if (polled[i].revents & (POLLIN | POLLERR | POLLHUP))
            events[i].events |= ARES_FD_EVENT_READ;
        if (polled[i].revents & POLLOUT)
            events[i].events |= ARES_FD_EVENT_WRITE;
    }
    ares_process_fds(channel, events, count, ARES_PROCESS_FLAG_NONE);
}

/* Each look-up has its own channel, so it needs no lock and sees changes to resolv.conf. */
static int look_up(const char *name, int family, struct ares_addrinfo **found)
{
    ares_channel_t *channel = NULL;
    struct answer answer = {.status = ares_init_options(&channel, NULL, 0)};
    if (answer.status == ARES_SUCCESS) {
        const struct ares_addrinfo_hints hints = {.ai_family = family};
        ares_getaddrinfo(channel, name, NULL, &hints, on_answer, &answer);
        while (!answer.done)
            poll_channel(channel);
        ares_destroy(channel);
    }

    *found = answer.found;
    switch (answer.status) {
    case ARES_SUCCESS:
        return 0;
    case ARES_ENOTFOUND:
    case ARES_ENODATA:
    case ARES_ENONAME:
    case ARES_EBADNAME:
        return EAI_NONAME;
    case ARES_ENOMEM:
        return EAI_MEMORY;
    default:
        return EAI_AGAIN;
    }
}

static int append_named(struct addrinfo **list, const char *name, const char *service,
                        struct addrinfo hints)
{
    struct ares_addrinfo *found = NULL;
    int failure = look_up(name, hints.ai_family, &found);
    if (failure != 0)
        return failure;

    for (const struct ares_addrinfo_node *node = found->nodes; node != NULL; node = node->ai_next) {
        char address[INET6_ADDRSTRLEN];
        failure = getnameinfo(node->ai_addr, node->ai_addrlen, address, sizeof address, NULL, 0,
                              NI_NUMERICHOST);
        if (failure == 0)
            failure = append_numeric(list, address, service, hints);
        /* Under AI_ADDRCONFIG, an address is passed over if the machine lacks its family. */
        if (failure != 0 && failure != EAI_NONAME)
            break;
        failure = 0;
    }
    ares_freeaddrinfo(found);
    if (failure == 0 && *list == NULL)
        return EAI_NONAME;
    return failure;
}

/* No entry has a canonical name. */
int resolver_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                         struct addrinfo **result)
{
    struct addrinfo asked = {.ai_family = AF_UNSPEC};
    if (hints != NULL)
        asked = *hints;

    struct addrinfo *list = NULL;
    int failure = append_numeric(&list, name, service, asked);
    if (failure == EAI_NONAME && name != NULL && !(asked.ai_flags & AI_NUMERICHOST))
        failure = append_named(&list, name, service, asked);
    if (failure != 0) {
        resolver_freeaddrinfo(list);
        return failure;
    }
    *result = list;
    return 0;
}
