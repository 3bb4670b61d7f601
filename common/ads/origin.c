#include "ads/origin.h"

#include <string.h>

static const char *kept(struct index *strings, const char *text, size_t length)
{
    const size_t number = length == 0 ? NOT_FOUND : index_add_bytes(strings, text, length);
    return number == NOT_FOUND ? "" : strings->entries[number].key;
}

/* A GlobalJobId is SCHEDD#CLUSTER.PROC#QDATE. */
static size_t cluster_length(const char *id)
{
    const char *number = strchr(id, '#');
    return number == NULL ? 0 : (size_t)(number - id) + 1 + strspn(number + 1, "0123456789");
}

struct origin ad_origin(struct ad_rules *rules, const struct classad *ad, struct index *strings)
{
    const char *program = classad_string(&rules->evaluator, ad, "Cmd", "");
    const char *batch = classad_string(&rules->evaluator, ad, "JobBatchName", "");
    const char *id = classad_string(&rules->evaluator, ad, "GlobalJobId", "");
    return (struct origin){kept(strings, program, strlen(program)),
                           kept(strings, batch, strlen(batch)),
                           kept(strings, id, cluster_length(id))};
}
