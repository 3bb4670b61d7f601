/* Which idle jobs a schedd offers the negotiator. */
#ifndef ELBOWROOM_ADS_OFFER_H
#define ELBOWROOM_ADS_OFFER_H

/* None that the job router has taken, or that cools down. */
#define JOB_ON_OFFER "Managed =!= \"External\" && (JobCoolDownExpiration > time()) =!= true"

#endif
