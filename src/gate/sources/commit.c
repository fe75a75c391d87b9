/*
 * Which links the commit concerns, and whether they have it.
 *
 * It concerns the targets, and each link that follows a branch on which it has been seen. A link
 * has reached it once it reports it, or a later commit. A commit is later if some link went from
 * ours to that one, or if Git says so. A link that skipped ours, or never got it applied, may have
 * taken up its revert, and the cluster cannot tell that from a commit that leaves the link alone.
 */
#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "gate/sources/parent.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum {
    SHORTEST_HASH = 7,
    SHOWN_DIGITS = 12,
    KEY_SIZE = 1024,
    MAX_LATER = 256,
    REVISION_CACHE_S = 180, /* Argo CD's default, which it keeps for each spelling of a URL */
};

bool ksettle__is_commit(const char *text)
{
    const size_t digits = strspn(text, HEX_DIGITS);
    return !text[digits] && digits >= SHORTEST_HASH && digits < KSETTLE__HASH_SIZE;
}

const char *ksettle__revision_hash(const char *revision, char out[KSETTLE__HASH_SIZE])
{
    const char *hash = revision;
    for (const char *at = revision; *at; at++)
        if (strchr(":/+", *at))
            hash = at + 1;
    /* Flux adds a generation to a chart's version if it has values files: "1.2.3+HASH.4". */
    size_t digits = strspn(hash, HEX_DIGITS);
    if (digits < SHORTEST_HASH || digits >= KSETTLE__HASH_SIZE ||
        (hash[digits] && hash[digits] != '.'))
        digits = 0;
    for (size_t i = 0; i < digits; i++)
        out[i] = (char)tolower((unsigned char)hash[i]);
    out[digits] = '\0';
    return out;
}

/* Either may be the shorter. */
static bool is_same_hash(const char *a, const char *b)
{
    return *a && *b && strncasecmp(a, b, KSETTLE__MIN(strlen(a), strlen(b))) == 0;
}

/* "host/path", however the URL gives its scheme, user, port, case and ending. */
static void name_repository(const char *url, char out[KEY_SIZE])
{
    const char *scheme_end = strstr(url, "://");
    const char *host = scheme_end ? scheme_end + strlen("://") : url;
    const char *user_end = memchr(host, '@', strcspn(host, "/"));
    if (user_end)
        host = user_end + 1;
    const int host_size = (int)strcspn(host, ":/");
    const char *path = host + (scheme_end ? strcspn(host, "/") : (size_t)host_size);
    ksettle__text_format(out, KEY_SIZE, "%.*s/%s", host_size, host, path + strspn(path, ":/"));

    size_t size = 0;
    for (; out[size]; size++)
        out[size] = (char)tolower((unsigned char)out[size]);
    while (size && out[size - 1] == '/')
        out[--size] = '\0';
    if (size > strlen(".git") && strcmp(out + size - strlen(".git"), ".git") == 0)
        out[size - strlen(".git")] = '\0';
}

static const char *short_ref(const char *ref)
{
    if (ksettle__text_starts_with(ref, "refs/heads/"))
        return ref + strlen("refs/heads/");
    return ksettle__text_or(ref, "HEAD");
}

/* As opposed to a hash, a version or a range of versions. */
static bool may_be_branch(const char *ref)
{
    return !ksettle__is_commit(ref) && !strchr("0123456789*<>=~^", ref[*ref == 'v']) &&
           !ksettle__text_starts_with(ref, "refs/");
}

/*
 * No status says which branch HEAD is. So where one side says HEAD, the commit is expected until
 * the link has looked at the repository since the commit was seen there.
 */
static bool is_on(const ksettle__chain *chain, const char *repository,
                  const ksettle__branch *branch)
{
    const char *ref = short_ref(branch->ref);
    for (size_t i = 0; *repository && i < json_array_size(chain->branches); i++) {
        const json_t *known = json_array_get(chain->branches, i);
        const char *known_ref = ksettle__json_text_at(known, "ref");
        if (!ksettle__json_text_is(known, "repository", repository))
            continue;
        if (strcmp(ref, known_ref) == 0)
            return true;
        const int64_t seen_s = json_integer_value(json_object_get(known, "seen"));
        const bool shares_cache = ksettle__json_text_is(known, "url", branch->url);
        if ((strcmp(ref, "HEAD") == 0 || strcmp(known_ref, "HEAD") == 0) && may_be_branch(ref) &&
            may_be_branch(known_ref) && branch->fetched_s &&
            branch->fetched_s <= seen_s + (shares_cache ? 0 : REVISION_CACHE_S))
            return true;
    }
    return false;
}

bool ksettle__commit_is_on(const ksettle__chain *chain, const ksettle__branch *branch)
{
    char repository[KEY_SIZE];
    name_repository(branch->url, repository);
    return is_on(chain, repository, branch);
}

/* Takes `fact`. */
static void learn(ksettle__chain *chain, json_t **list, json_t *fact)
{
    if (!*list)
        *list = json_array();
    if (ksettle__json_append(*list, fact))
        chain->learnt = true;
    else
        chain->out_of_memory = true;
}

static void remember_branch(ksettle__chain *chain, const char *repository,
                            const ksettle__branch *branch)
{
    const char *ref = short_ref(branch->ref);
    for (size_t i = 0; i < json_array_size(chain->branches); i++) {
        const json_t *known = json_array_get(chain->branches, i);
        if (ksettle__json_text_is(known, "repository", repository) &&
            ksettle__json_text_is(known, "ref", ref))
            return;
    }
    learn(chain, &chain->branches,
          json_pack("{so ss ss sI}", "repository", ksettle__json_new_text(repository), "ref", ref,
                    "url", branch->url, "seen", (json_int_t)branch->fetched_s));
}

static bool is_later(const ksettle__chain *chain, const char *hash)
{
    for (size_t i = 0; i < json_array_size(chain->later); i++)
        if (is_same_hash(json_string_value(json_array_get(chain->later, i)), hash))
            return true;
    return false;
}

void ksettle__commit_see_applied(ksettle__link *link, const char *revision)
{
    const char *commit = link->chain->commit;
    char hash[KSETTLE__HASH_SIZE];
    link->applied_commit |= commit && is_same_hash(ksettle__revision_hash(revision, hash), commit);
}

/* What a link had at first sight is never taken for a later commit: a forced push may restore it.
 */
static bool has_reached(ksettle__link *link, uint32_t *first, const ksettle__branch *branch,
                        uint32_t key, bool is_expected)
{
    ksettle__chain *chain = link->chain;
    char hash[KSETTLE__HASH_SIZE];
    ksettle__revision_hash(branch->revision, hash);
    const bool known_later = is_later(chain, hash);
    const uint32_t own = ksettle__hash(hash, KSETTLE__MIN(strlen(hash), SHORTEST_HASH), 0) | 1;
    if (!*first)
        *first = known_later ? ~own : own;
    if (is_same_hash(hash, chain->commit)) {
        link->had_commit_on = key;
        link->applied_commit |= !branch->is_pending;
        return true;
    }
    const bool had_commit = link->had_commit_on == key;
    if (!*hash)
        return had_commit;

    const bool has_moved = own != *first;
    const bool went_on = had_commit && has_moved;
    const bool is_sure = went_on && (link->applied_commit || branch->is_pending);

    /* Git is asked even where a child has changed, as it may know of a revert. */
    const bool descends = !is_sure && is_expected && chain->descends(chain, hash);
    if ((went_on || descends) && !known_later && json_array_size(chain->later) < MAX_LATER)
        learn(chain, &chain->later, json_string(hash));
    if (is_sure)
        return true;
    if (!descends && !(known_later && has_moved && link->changed_child))
        return false;
    link->weaker = "it was seen only at a later commit, which may have undone some of this one";
    return true;
}

static void await_commit(ksettle__link *link, const char *revision)
{
    const ksettle__chain *chain = link->chain;
    char hash[KSETTLE__HASH_SIZE];
    const char *remark = "";
    if (is_later(chain, ksettle__revision_hash(revision, hash)))
        remark = ", a later commit that may have taken it back; --git can tell";
    hash[SHOWN_DIGITS] = '\0';
    KSETTLE__AWAIT(link, "waiting for commit %.*s%s%s%s", SHOWN_DIGITS, chain->commit,
                   *hash ? "; it has " : "", hash, remark);
}

ksettle__commit_state ksettle__commit_compare(ksettle__link *link, const ksettle__branch *branches,
                                              size_t count)
{
    ksettle__chain *chain = link->chain;
    const ksettle__branch *lacking = NULL;
    bool reached = false;
    assert(count <= KSETTLE__MAX_BRANCHES);
    if (!chain->commit || !count)
        return KSETTLE__COMMIT_ELSEWHERE;

    for (size_t i = 0; i < count; i++) {
        const ksettle__branch *branch = &branches[i];
        char repository[KEY_SIZE];
        name_repository(branch->url, repository);
        const uint32_t key =
            ksettle__hash_text(short_ref(branch->ref), ksettle__hash_text(repository, 0)) | 1;
        const bool is_expected = is_on(chain, repository, branch);
        if (has_reached(link, &link->first_revisions[i], branch, key,
                        is_expected || link->is_target)) {
            remember_branch(chain, repository, branch);
            reached = true;
        } else if (is_expected) {
            lacking = branch;
        }
    }
    if (!lacking && !reached && link->is_target)
        lacking = branches;
    link->is_concerned = lacking || reached;
    if (!lacking)
        return reached ? KSETTLE__COMMIT_REACHED : KSETTLE__COMMIT_ELSEWHERE;
    await_commit(link, lacking->revision);
    return KSETTLE__COMMIT_AWAITED;
}
