/*
 * SVG charts. Shapes stretch to the width of the page, while labels are placed by percent and so
 * keep their size on a narrow screen.
 */
#include "page.h"

#include "base/text.h"
#include "base/units.h"
#include "report/words.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define LAYER_LIMIT USES
#define NAMED_ROW_LIMIT 16 /* machines; with more, bars are packed and named on hover only */
#define NAMED_ROW_HEIGHT 30
#define PACKED_HEIGHT 300.0

/* Layers of mean values, each including those below it. A slice without cycles is all 0. */
struct stack {
    const char *caption;
    int height;
    const struct term *terms;
    size_t count;
    double tops[LAYER_LIMIT][SLICES];
    bool used[LAYER_LIMIT];
    bool with_limit;
};

static double percent_at(const struct report *report, int64_t time)
{
    const struct range *range = &report->range;
    time = MAX(range->begin, MIN(time, range->end));
    return 100 * (double)(time - range->begin) / (double)(range->end - range->begin);
}

static void begin_figure(FILE *file, const char *caption, double height)
{
    fprintf(file,
            "<figure><figcaption>%s</figcaption><div class=\"plot\">"
            "<svg width=\"100%%\" height=\"%.0f\" role=\"img\" aria-label=\"%s\">\n",
            caption, height, caption);
}

static void write_tick(FILE *file, double x, const char *label, bool minor)
{
    fprintf(file,
            "<g%s><line x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/><text x=\"%.2f%%\" y=\"100%%\" "
            "dy=\"16\" text-anchor=\"middle\">%s</text></g>\n",
            minor ? " class=\"minor\"" : "", x, x, x, label);
}

static void write_time_axis(const struct report *report, FILE *file)
{
    const struct range *range = &report->range;
    const int64_t days = range->last - range->first + 1, step = (days + 7) / 8;
    for (int64_t day = 0; days > 1 && day < days; day += step)
        write_tick(file, percent_at(report, date_begin(range->first + day)),
                   date_text(report->arena, "%b %d", range->first + day), day / step % 2 == 1);
    for (int64_t time = range->begin; days == 1 && time <= range->end; time += HOUR / 2) {
        const char *label = time == range->end ? "24:00" : local_text(report->arena, "%H:%M", time);
        char *minutes = NULL;
        const long hour = strtol(label, &minutes, 10);
        if (hour % 3 == 0 && same_text(minutes, ":00"))
            write_tick(file, percent_at(report, time), label, hour % 6 != 0);
    }
}

static void write_gaps(const struct report *report, FILE *file)
{
    for (size_t i = 0; i < report->gap_count; i++) {
        const struct interval gap = report->gaps[i];
        const double left = percent_at(report, gap.begin);
        fprintf(file,
                "<rect class=\"gap\" x=\"%.3f%%\" width=\"%.3f%%\" height=\"100%%\">"
                "<title>no cycle %s</title></rect>\n",
                left, percent_at(report, gap.end) - left, between_text(report, gap.begin, gap.end));
    }
}

static void write_key(FILE *file, const struct term *term)
{
    fprintf(file, "<span><i class=\"%s\"></i>%s</span>\n", term->word, term->phrase);
}

static void begin_legend(const struct report *report, FILE *file)
{
    write_time_axis(report, file);
    fputs("</svg></div><div class=\"legend\">\n", file);
}

static void end_figure(const struct report *report, FILE *file)
{
    if (report->gap_count > 0)
        write_key(file, &(struct term){"gap", "gap: no cycle ran"});
    fputs("</div></figure>\n", file);
}

/* Returns 1, 2 or 5 times a power of ten, such that at most five steps reach `highest`. */
static double axis_step(double highest)
{
    const double power = pow(10, floor(log10(MAX(1, highest / 5))));
    const double times = highest / 5 / power;
    return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

static void write_value_axis(const struct report *report, double top, FILE *file)
{
    const double step = axis_step(top);
    for (int i = 0; i * step <= top; i++) {
        const double y = 100 * (1 - i * step / top);
        const bool large = step >= 20000;
        fprintf(file,
                "<line x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>"
                "<text x=\"-6\" y=\"%.2f%%\" dy=\"4\" text-anchor=\"end\">%s%s</text>\n",
                y, y, y, count_text(report, llround(i * step / (large ? 1000 : 1))),
                large && i > 0 ? "k" : "");
    }
}

static long y_of(double value, double top)
{
    return lround(1000 * (1 - value / top));
}

static void write_layer(const char *class, const double values[SLICES], double top, FILE *file)
{
    fprintf(file, "<path class=\"%s\" d=\"M0 1000", class);
    for (int i = 0; i < SLICES; i++) {
        if (i == 0 || y_of(values[i], top) != y_of(values[i - 1], top))
            fprintf(file, "H%dV%ld", i, y_of(values[i], top));
    }
    fprintf(file, "H%dV1000Z\"/>\n", SLICES);
}

static void write_limit(const struct report *report, double top, FILE *file)
{
    fputs("<path class=\"limit\" d=\"", file);
    for (int i = 0; i < SLICES; i++) {
        const struct slice *slice = &report->slices[i];
        if (slice->seconds > 0)
            fprintf(file, "%c%d %ldh1", i > 0 && slice[-1].seconds > 0 ? 'L' : 'M', i,
                    y_of(slice->limit_core_seconds / slice->seconds, top));
    }
    fputs("\"/>\n", file);
}

static void write_stack(const struct report *report, const struct stack *stack, FILE *file)
{
    double top = 1;
    for (size_t i = 0; i < SLICES; i++)
        top = MAX(top, ceil(stack->tops[stack->count - 1][i] - 1e-6));
    begin_figure(file, stack->caption, stack->height);
    fprintf(file, "<svg viewBox=\"0 0 %d 1000\" preserveAspectRatio=\"none\">\n", SLICES);
    for (size_t layer = stack->count; layer-- > 0;) {
        if (stack->used[layer])
            write_layer(stack->terms[layer].word, stack->tops[layer], top, file);
    }
    if (stack->with_limit)
        write_limit(report, top, file);
    fputs("</svg>\n", file);
    write_gaps(report, file);
    write_value_axis(report, top, file);
    begin_legend(report, file);
    for (size_t layer = 0; layer < stack->count; layer++) {
        if (stack->used[layer])
            write_key(file, &stack->terms[layer]);
    }
    if (stack->with_limit)
        write_key(file, &(struct term){"limit", "max_share"});
    end_figure(report, file);
}

static void add_layer(struct stack *stack, size_t layer, size_t i, double sum, double seconds)
{
    stack->used[layer] |= sum > 0;
    stack->tops[layer][i] =
        (layer > 0 ? stack->tops[layer - 1][i] : 0) + (seconds > 0 ? sum / seconds : 0);
}

static void write_cores(const struct report *report, bool idle_only, FILE *file)
{
    const size_t first = idle_only ? USE_CLEARING : 0;
    struct stack stack = {.caption = idle_only ? "The idle cores alone, by cause" : "All cores",
                          .height = idle_only ? 110 : 170,
                          .terms = use_terms + first,
                          .count = USES - first,
                          .with_limit = !idle_only};
    for (size_t i = 0; i < SLICES; i++) {
        const struct slice *slice = &report->slices[i];
        for (size_t layer = 0; layer < stack.count; layer++)
            add_layer(&stack, layer, i, slice->core_seconds[first + layer], slice->seconds);
    }
    write_stack(report, &stack, file);
}

static void write_waiting(const struct report *report, FILE *file)
{
    static const struct term terms[] = {{"fits", "room is free"},
                                        {"blocked", "blocked by smaller jobs"},
                                        {"waiting-turn", "behind other wide jobs"},
                                        {"nowhere", "fit nowhere"},
                                        {"unknown", "cannot be judged"},
                                        {"limited", "at a quota or limit"}};
    _Static_assert(COUNT_OF(terms) == VERDICTS - VERDICT_FITS, "one for each wide verdict");
    struct stack stack = {
        .caption = "Wide jobs waiting", .height = 130, .terms = terms, .count = COUNT_OF(terms)};
    for (size_t i = 0; i < SLICES; i++) {
        const struct slice *slice = &report->slices[i];
        for (size_t layer = 0; layer < stack.count; layer++)
            add_layer(&stack, layer, i, slice->job_seconds[VERDICT_FITS + layer], slice->seconds);
    }
    write_stack(report, &stack, file);
}

struct bar {
    const struct reported_clearing *clearing;
    size_t row;
};

static int by_start(const void *a, const void *b)
{
    const struct reported_clearing *left = ((const struct bar *)a)->clearing;
    const struct reported_clearing *right = ((const struct bar *)b)->clearing;
    if (left->row.since != right->row.since)
        return left->row.since < right->row.since ? -1 : 1;
    return (left > right) - (left < right);
}

/* Puts each bar in the first row that is free by then, and returns the number of rows. */
static size_t pack_rows(const struct report *report, struct bar *bars)
{
    const int64_t space = (report->range.end - report->range.begin) / SLICES;
    int64_t *free_from = arena_alloc(report->arena, report->clearing_count, sizeof *free_from);
    size_t rows = 1;
    for (size_t i = 0; free_from != NULL && i < report->clearing_count; i++) {
        size_t row = 0;
        while (free_from[row] > bars[i].clearing->row.since)
            row++;
        free_from[row] = bars[i].clearing->until + space;
        bars[i].row = row;
        rows = MAX(rows, row + 1);
    }
    return rows;
}

static const struct term others_term = {"others", "drain by others"};

static void write_bar(const struct report *report, const struct reported_clearing *clearing,
                      double y, double height, FILE *file)
{
    const struct term *result = &result_terms[clearing->result];
    const double left = percent_at(report, clearing->row.since);
    fprintf(file, "<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.2f\" height=\"%.2f\">",
            (clearing->row.ours ? result : &others_term)->word, left,
            MAX(0.25, percent_at(report, clearing->until) - left), y, height);
    fputs("<title>", file);
    const char *title =
        arena_printf(report->arena, "%s for %s, %s: %s", clearing->row.machine,
                     purpose_text(report, &clearing->row),
                     between_text(report, clearing->row.since, clearing->until), result->phrase);
    html_text(file, readable(report->arena, title));
    fputs("</title></rect>\n", file);
}

static const char *timeline_caption(const struct report *report, bool named)
{
    if (report->all_ours.count + report->all_others.count > (int64_t)report->clearing_count)
        return arena_printf(report->arena, "Timeline of the %s costliest, one bar each",
                            count_text(report, (int64_t)report->clearing_count));
    return named ? "Timeline, by machine"
                 : "Timeline, one bar each; point at a bar for its machine";
}

static void write_timeline(const struct report *report, FILE *file)
{
    struct bar *bars = arena_alloc(report->arena, report->clearing_count, sizeof *bars);
    struct index machines = {.arena = report->arena};
    if (bars == NULL)
        return;
    for (size_t i = 0; i < report->clearing_count; i++)
        bars[i].clearing = &report->clearings[i];
    qsort(bars, report->clearing_count, sizeof *bars, by_start);
    for (size_t i = 0; i < report->clearing_count; i++)
        bars[i].row = index_add(&machines, bars[i].clearing->row.machine);
    const bool named = machines.count <= NAMED_ROW_LIMIT;
    const double rows = (double)(named ? machines.count : pack_rows(report, bars));
    const double pitch = named ? NAMED_ROW_HEIGHT : MIN(12, PACKED_HEIGHT / rows);

    begin_figure(file, timeline_caption(report, named), rows * pitch);
    write_gaps(report, file);
    for (size_t i = 0; i < report->clearing_count; i++)
        write_bar(report, bars[i].clearing, (double)bars[i].row * pitch + (named ? 16 : 0),
                  named ? 11 : 0.8 * pitch, file);
    fputs("<svg>", file); /* clips a name that is wider than the page */
    for (size_t row = 0; named && row < machines.count; row++) {
        const size_t top = row * NAMED_ROW_HEIGHT;
        fprintf(file, "<line x2=\"100%%\" y1=\"%zu.5\" y2=\"%zu.5\"/><text x=\"3\" y=\"%zu\">", top,
                top, top + 13);
        html_text(file, abridged(report->arena, machines.entries[row].key, SHOWN_NAME_BYTES));
        fputs("</text>\n", file);
    }
    fputs("</svg>\n", file);
    begin_legend(report, file);
    for (size_t result = 0; result < RESULTS; result++) {
        if (report->ours[result].count > 0)
            write_key(file, &result_terms[result]);
    }
    if (report->all_others.count > 0)
        write_key(file, &others_term);
    end_figure(report, file);
}

void chart_write(const struct report *report, enum chart chart, FILE *file)
{
    if (chart == CHART_TIMELINE)
        write_timeline(report, file);
    else if (chart == CHART_WAITING)
        write_waiting(report, file);
    else
        write_cores(report, chart == CHART_IDLE, file);
}
