#include "sidecar/roster.h"

#include "sidecar/record.h"

#include <stdlib.h>
#include <string.h>

void sidecar_roster_init(sidecar_roster *roster)
{
    ksettle__ring_init(&roster->entries);
    ksettle__ring_init(&roster->walks);
    roster->last_serial = 0;
}

static void free_entry(sidecar_entry *entry)
{
    free(entry->members);
    free(entry);
}

void sidecar_roster_free(sidecar_roster *roster)
{
    KSETTLE__RING_EACH (link, &roster->entries)
        free_entry(KSETTLE__CONTAINER(link, sidecar_entry, link));
}

sidecar_entry *sidecar_roster_touch(sidecar_roster *roster, ksettle_item *item)
{
    sidecar_entry *entry = ksettle_item_data(item);
    if (entry) {
        free(entry->members);
        entry->members = NULL;
    } else if ((entry = calloc(1, sizeof *entry))) {
        entry->item = item;
        entry->serial = ++roster->last_serial;
        ksettle__ring_append(&roster->entries, &entry->link);
        ksettle_item_set_data(item, entry);
    }
    return entry;
}

void sidecar_roster_remove(sidecar_roster *roster, sidecar_entry *entry)
{
    KSETTLE__RING_EACH (link, &roster->walks) {
        sidecar_walk *walk = KSETTLE__CONTAINER(link, sidecar_walk, link);
        if (walk->passed == &entry->link)
            walk->passed = entry->link.previous;
    }
    ksettle_item_set_data(entry->item, NULL);
    ksettle__ring_remove(&entry->link);
    free_entry(entry);
}

void sidecar_entry_put_record(sidecar_entry *entry, const char *event, ksettle__buffer *out)
{
    ksettle__buffer_printf(out, "{\"event\":\"%s\",", event);
    if (entry->members) {
        ksettle__buffer_puts(out, entry->members);
        return;
    }
    json_t *record = ksettle_item_json(entry->item);
    json_object_del(record, "event");
    ksettle__buffer text = {0};
    sidecar_put_json(&text, record);
    if (text.failed) {
        out->failed = true;
    } else {
        const char *members = text.data + strlen("{");
        ksettle__buffer_puts(out, members);
        /* An item with no object changes without an event, when its kind is found. */
        if (ksettle_item_object(entry->item))
            entry->members = strdup(members);
    }
    ksettle__buffer_free(&text);
}

void sidecar_walk_begin(sidecar_walk *walk, sidecar_roster *roster)
{
    walk->roster = roster;
    walk->passed = &roster->entries;
    walk->last_serial = roster->last_serial;
    ksettle__ring_append(&roster->walks, &walk->link);
}

sidecar_entry *sidecar_walk_next(sidecar_walk *walk)
{
    if (walk->passed->next == &walk->roster->entries)
        return NULL;
    sidecar_entry *entry = KSETTLE__CONTAINER(walk->passed->next, sidecar_entry, link);
    if (entry->serial > walk->last_serial)
        return NULL;
    walk->passed = &entry->link;
    return entry;
}

void sidecar_walk_end(sidecar_walk *walk)
{
    if (walk->roster)
        ksettle__ring_remove(&walk->link);
    walk->roster = NULL;
}
