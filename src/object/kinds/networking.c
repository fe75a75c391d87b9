/* The kinds that route traffic. */
#include "base/text.h"
#include "object/kinds/conditions.h"

/* Service and Ingress, which wait for the same thing. */

typedef struct address {
    const char *ip;
    const char *hostname;
} address;

typedef struct balanced {
    ksettle__body body;
    const char *type;
    const char *first_address;
    const char *external_ip; /* the first */
    /* Not kept. */
    const address *addresses;
    const char **external_ips;
} balanced;

#define AT(member) offsetof(balanced, member)

static const ksettle__field address_fields[] = {
    KSETTLE__FIELD("ip", 1, TEXT, offsetof(address, ip)),
    KSETTLE__FIELD("hostname", 2, TEXT, offsetof(address, hostname)),
    {0},
};

static const ksettle__field balancer_fields[] = {
    KSETTLE__LIST_OF("ingress", 1, AT(addresses), address, address_fields),
    {0},
};

static const ksettle__field service_spec_fields[] = {
    KSETTLE__FIELD("type", 4, TEXT, AT(type)),
    KSETTLE__FIELD("externalIPs", 5, TEXTS, AT(external_ips)),
    {0},
};

static const ksettle__field service_status_fields[] = {
    KSETTLE__MESSAGE("loadBalancer", 1, balancer_fields),
    KSETTLE__CONDITIONS(2, ksettle__meta_condition),
    {0},
};

static const ksettle__field ingress_status_fields[] = {
    KSETTLE__MESSAGE("loadBalancer", 1, balancer_fields),
    {0},
};

static void finish_load_balancer(ksettle__draft *draft)
{
    balanced *body = (void *)draft;
    if (body->external_ips)
        body->external_ip = body->external_ips[0];
    const address *first = body->addresses;
    if (first)
        body->first_address =
            ksettle__text_or(first->ip, ksettle__text_or(first->hostname, "an unnamed address"));
}

static void judge_address(const balanced *body, ksettle_verdict *verdict)
{
    if (*body->first_address)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "HasAddress",
                            "the load balancer is at %s", body->first_address);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NoAddress",
                            "the load balancer has no address yet");
}

static void judge_service(const ksettle_object *object, ksettle_verdict *verdict)
{
    const balanced *body = ksettle__object_body(object, &ksettle__service);
    if (!ksettle__text_equal(body->type, "LoadBalancer"))
        ksettle__plain.judge(object, verdict);
    else if (*body->external_ip && !*body->first_address)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "HasAddress", "it has the external IP %s",
                            body->external_ip);
    else
        judge_address(body, verdict);
}

static void judge_ingress(const ksettle_object *object, ksettle_verdict *verdict)
{
    judge_address(ksettle__object_body(object, &ksettle__ingress), verdict);
}

const ksettle__kind ksettle__service = {
    .spec = service_spec_fields,
    .status = service_status_fields,
    .kept_size = AT(addresses),
    .texts = {AT(type), AT(first_address), AT(external_ip)},
    .finish = finish_load_balancer,
    .judge = judge_service,
};

const ksettle__kind ksettle__ingress = {
    .status = ingress_status_fields,
    .kept_size = AT(external_ip),
    .texts = {AT(type), AT(first_address)},
    .finish = finish_load_balancer,
    .judge = judge_ingress,
};

#undef AT

/* APIService. */

static const ksettle__field api_service_status[] = {
    KSETTLE__CONDITIONS(1, ksettle__usual_condition),
    {0},
};

static void judge_api_service(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *available = ksettle_object_condition(object, "Available");
    if (!available)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Unavailable",
                            "it has no Available condition yet");
    else if (ksettle__text_equal(available->status, "True"))
        ksettle__verdict_cite(verdict, KSETTLE_STATE_READY, "Available", available);
    else
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "Unavailable", available);
}

const ksettle__kind ksettle__api_service = {.status = api_service_status,
                                            .judge = judge_api_service};
