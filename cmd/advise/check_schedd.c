/* From HTCondor 25.11, a limit on a user's transfers also caps the jobs offered in one cycle. */
#include "checks.h"

#include "ads/offer.h"

void check_offers(struct advice *advice, const struct daemon *schedd)
{
    double most = 0;
    if (!limits_offers(conf_get(schedd->conf, schedd->scope, "CONDOR_VERSION").text) ||
        number_or(advice, schedd, "SCHEDD_ENABLE_PER_USER_MATCH_LIMITS", 1) == 0 ||
        !knob_number(advice, schedd, KNOB_UPLOADS_PER_USER, &most) || most < 1)
        return;
    remark(advice, schedd,
           (struct remark){
               .level = LEVEL_WARNING,
               .text = WORDS(
                   advice,
                   "MAX_CONCURRENT_UPLOADS_PER_USER makes this schedd offer the "
                   "negotiator at most %.0f idle jobs of each submitter. A wide job "
                   "behind that many small ones needs room for one of them too, and one "
                   "that needs a whole machine has to wait. Without the limit, one user "
                   "can fill the transfer queue, as before HTCondor " FIRST_TO_LIMIT_OFFERS ".",
                   most),
               .fix = knob_line(advice, schedd, KNOB_UPLOADS_PER_USER, "0")});
}
