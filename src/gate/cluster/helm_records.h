/* Watches the records of a Helm release as metadata, and reads one of them whole when asked to. */
#ifndef KSETTLE_GATE_CLUSTER_HELM_RECORDS_H
#define KSETTLE_GATE_CLUSTER_HELM_RECORDS_H

#include "gate/cluster/watch.h"

typedef struct ksettle__helm_records ksettle__helm_records;

typedef struct ksettle__helm_watch {
    ksettle__watch watch;
    ksettle__helm_records *records;
} ksettle__helm_watch;

struct ksettle__helm_records {
    ksettle__cluster *cluster;
    void *data;
    char ns[KSETTLE__SOURCE_NAME_SIZE];
    char name[KSETTLE__SOURCE_NAME_SIZE];

    /* Helm keeps them in Secrets, unless it is told to use ConfigMaps. */
    ksettle__helm_watch secrets;
    ksettle__helm_watch config_maps;
    ksettle_error *denial; /* of Secrets, until it is known whether they are needed */
    bool in_config_maps;

    uint32_t revision;        /* to be read; 0 if none is */
    ksettle_request *request; /* NULL unless one is under way */
    ksettle_error *error;     /* why the last failed */
    uint64_t retry_ms;
    uint32_t failures;
};

/* They last until they are closed, or the cluster is freed. NULL without memory. */
ksettle__helm_records *ksettle__helm_records_new(ksettle__cluster *cluster, void *data);
void ksettle__helm_records_close(ksettle__helm_records *self);

/* These two call the handler's on_helm_newest, as often as that changes, and its on_helm_record. */
int ksettle__helm_records_watch(ksettle__helm_records *self, const char *ns, const char *name,
                                ksettle_error **error);
void ksettle__helm_records_read(ksettle__helm_records *self, const char *ns, const char *name,
                                uint32_t revision);

/* Sends the reads that are due. Returns when the next is, or 0. */
uint64_t ksettle__helm_records_work(ksettle__cluster *cluster);
void ksettle__helm_records_stop(ksettle__helm_records *self);

#endif
