#include "support/scratch.h"

#include "base/buffer.h"
#include "base/vector.h"
#include "support/suite.h"

#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static char root[4096];

/* Never freed: the blocks stay reachable, and so are not leaks, until the test's process ends. */
static ksettle__vector kept;
static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;

void *scratch_keep(void *block)
{
    pthread_mutex_lock(&kept_lock);
    const bool is_kept = block && ksettle__vector_push(&kept, block);
    pthread_mutex_unlock(&kept_lock);
    if (!is_kept)
        ck_abort_msg("the test rig is out of memory");
    return block;
}

const char *vtextf(const char *format, va_list args)
{
    char *text;
    return scratch_keep(vasprintf(&text, format, args) < 0 ? NULL : text);
}

const char *textf(const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    return text;
}

size_t count_occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

const char *scratch_dir(void)
{
    static char *dir;
    if (!dir) {
        dir = scratch_keep(strdup(textf("%s/XXXXXX", root)));
        ck_assert_msg(mkdtemp(dir), "cannot make %s: %s", dir, strerror(errno));
    }
    return dir;
}

const char *scratch_path(const char *name)
{
    return textf("%s/%s", scratch_dir(), name);
}

static void make_parents(const char *name)
{
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        const char *parent = scratch_path(textf("%.*s", (int)(slash - name), name));
        ck_assert(mkdir(parent, 0700) == 0 || errno == EEXIST);
    }
}

const char *scratch_write_bytes(const char *name, const void *data, size_t size)
{
    make_parents(name);
    const char *path = scratch_path(name);
    const char *draft = textf("%s.draft", path);
    FILE *file = fopen(draft, "wbe");
    ck_assert_msg(file, "cannot write %s: %s", draft, strerror(errno));
    ck_assert_uint_eq(fwrite(data, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
    ck_assert_int_eq(rename(draft, path), 0);
    return path;
}

const char *scratch_write(const char *name, const char *text)
{
    return scratch_write_bytes(name, text, strlen(text));
}

const char *file_text(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return "";
    ksettle__buffer text = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        ksettle__buffer_append(&text, block, size);
    fclose(file);
    return scratch_keep(ksettle__buffer_take(&text));
}

void scratch_open(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/ksettle-test.XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(root)) {
        perror(root);
        exit(EXIT_FAILURE);
    }
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info, (void)type, (void)place;
    remove(path);
    return 0;
}

void scratch_close(void)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
