/* What a job was submitted as. Jobs of one origin run much more alike than an owner's do. */
#ifndef ELBOWROOM_MODEL_ORIGIN_H
#define ELBOWROOM_MODEL_ORIGIN_H

/* Each is blank if it is not known. */
struct origin {
    const char *program; /* Cmd */
    const char *batch;   /* JobBatchName */
    const char *cluster; /* its GlobalJobId up to the process number, such as "ap1#12" */
};

#endif
