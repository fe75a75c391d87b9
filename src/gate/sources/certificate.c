/*
 * cert-manager's Certificate. While it is first being issued, it says only that its Secret does not
 * exist. Its request says why, such as that there is no Issuer, and so is a child for that time.
 */
#include "base/text.h"
#include "gate/sources/parent.h"
#include "object/kinds/conditions.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_KEPT_NAME = 233 /* cert-manager puts a hash in place of the end of a longer one */
};

static void list_request(ksettle__link *link, ksettle__children *children)
{
    const ksettle_object *object = link->object;
    char name[KSETTLE__SOURCE_NAME_SIZE];
    if (ksettle__condition_with(object, "Ready", "True") ||
        !ksettle__condition_with(object, "Issuing", "True") ||
        strlen(ksettle_object_name(object)) > LONGEST_KEPT_NAME)
        return;
    ksettle__text_format(name, sizeof name, "%s-%" PRIu64, ksettle_object_name(object),
                         (uint64_t)ksettle_object_int(object, "status.revision", 0) + 1);
    const ksettle__object_name request = {"cert-manager.io", "v1", "CertificateRequest",
                                          ksettle_object_namespace(object), name};
    children->explainers = 1;
    ksettle__children_add(children, &request);
}

const ksettle__link_kind ksettle__certificate_kinds[] = {
    {"cert-manager.io", "Certificate", KSETTLE__DELIVERS, true, list_request, NULL},
    {0},
};
