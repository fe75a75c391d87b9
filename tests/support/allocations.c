#include "support/allocations.h"

#include <errno.h>
#include <jansson.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
char *__real_strdup(const char *text);
char *__real_strndup(const char *text, size_t size);
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

/* For each thread, so that a server thread in a test does not disturb the count. */
static _Thread_local size_t total;
static _Thread_local size_t doomed = SIZE_MAX;
static _Thread_local bool is_suspended;

static bool refuse(void)
{
    if (is_suspended || total++ != doomed)
        return false;
    errno = ENOMEM;
    return true;
}

void *__wrap_malloc(size_t size)
{
    return refuse() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return refuse() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return refuse() ? NULL : __real_realloc(block, size);
}

char *__wrap_strdup(const char *text)
{
    return refuse() ? NULL : __real_strdup(text);
}

char *__wrap_strndup(const char *text, size_t size)
{
    return refuse() ? NULL : __real_strndup(text, size);
}

/* Check allocates through these at each assertion. It is spared, as it exits on a failure. */
void *__wrap_emalloc(size_t size)
{
    return __real_malloc(size);
}

void *__wrap_erealloc(void *block, size_t size)
{
    return __real_realloc(block, size);
}

bool allocations_fail_nth(size_t n)
{
    json_set_alloc_funcs(__wrap_malloc, free);
    const bool more = n == 0 || allocations_failed();
    doomed = more ? total + n : SIZE_MAX;
    return more;
}

bool allocations_failed(void)
{
    return total > doomed;
}

bool allocations_suspend(bool suspended)
{
    const bool was_suspended = is_suspended;
    is_suspended = suspended;
    return was_suspended;
}

size_t allocations_count(void)
{
    return total;
}

size_t allocations_bytes_in_use(void)
{
    if (__sanitizer_get_current_allocated_bytes)
        return __sanitizer_get_current_allocated_bytes();
#ifdef __GLIBC__
    return mallinfo2().uordblks + mallinfo2().hblkhd;
#else
    abort();
#endif
}
