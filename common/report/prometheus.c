#include "report/prometheus.h"

#include "base/text.h"
#include "report/words.h"

#include <ctype.h>

void prometheus_gauge(FILE *file, const char *name, const char *help)
{
    fprintf(file, "# HELP elbowroom_%s %s\n# TYPE elbowroom_%s gauge\n", name, help, name);
}

void prometheus_sample(FILE *file, const char *name, const char *labels, double value)
{
    char text[DECIMAL_SIZE];
    fprintf(file, "elbowroom_%s", name);
    if (labels != NULL)
        fprintf(file, "{%s}", labels);
    fprintf(file, " %s\n", decimal_text(value, 6, text));
}

/* One byte that is not UTF-8 would lose the whole file, so all but ASCII is spelled out. */
const char *prometheus_label(struct arena *arena, const char *name, const char *value)
{
    struct text text = {.arena = arena};
    text_printf(&text, "%s=\"", name);
    for (const char *at = value; *at != '\0'; at++) {
        if (isprint((unsigned char)*at))
            text_printf(&text, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
        else
            text_printf(&text, "\\\\x%02x", (unsigned char)*at);
    }
    text_add(&text, "\"");
    return text_string(&text);
}
