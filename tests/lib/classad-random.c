/*
 * classad-random SEED COUNT
 * Prints random expressions over the attributes in tests/live/differential/{my,target}.ads.
 */
#include "base/error.h"
#include "base/random.h"

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/*
 * In a choice, `$n` stands for a choice of the rule n. Operators come without brackets, so that
 * precedence is tested too. Now and then any operand stands in for the type that a rule asks for.
 */
static const struct rule {
    char letter;
    const char *const *leaves, *const *branches;
} rules[] = {
    {'n',
     CHOICES("0", "1", "2", "3", "7", "-1", "-5", "64", "1000", "0.0", "2.5", "-0.5", "1e3", "3.5",
             ".25", "Cpus", "MY.Cpus", "TARGET.Cpus", "memory", "Load", "Doubled", "TARGET.Needs",
             "Gpu0.Capability", "Gpu1[\"Memory\"]", "Gpu0.Cpus", "Nested.inner.depth", "Missing",
             "TARGET.Fallback", "other.Disk", "TARGET[\"Disk\"]", "self.Load"),
     CHOICES("$n + $n", "$n - $n", "$n * $n", "$n / $n", "$i % $i", "($n)", "- $n", "+$n", "~$i",
             "$i & $i", "$i | $i", "$i ^ $i", "($i << $i)", "($i >> $i)", "($i >>> $i)",
             "($w + $i)", "($w - $i)", "($w * $i)", "($w / $i)", "($w % $i)", "(- $w)",
             "($b ? $n : $n)", "ifThenElse($b, $n, $n)", "($n ?: ($n))", "(Missing ?: ($n) + $n)",
             "($n + Load ?: 2 * $n)", "size($s)", "size($l)", "size($r)", "int($f)", "real($x)",
             "real($v)", "floor($f)", "ceiling($f)", "ceil($f)", "round($f)", "pow($d, $d)",
             "quantize($n, $n)", "quantize($n, $m)", "sum($m)", "avg($m)", "min($m)", "max($m)",
             "$m[$d]", "strcmp($s, $s)", "stricmp($s, $s)", "versioncmp($v, $v)",
             "stringListSize($t)", "stringListSize($t, $p)", "stringListSum($u)",
             "stringListAvg($u)", "stringListMin($u)", "stringListMax($u, $p)",
             "countMatches($c, $a)", "sum(evalInEachContext(Memory * $n, $a))", "eval($e)",
             "[a = $n; b = a + $n].b", "$r.Memory", "debug($n)")},
    {'b',
     CHOICES("true", "false", "TRUE", "undefined", "Idle", "TARGET.Idle", "Fits", "TARGET.Fits",
             "MY.Missing", "CurrentTime > 1000000", "time() < 1000000"),
     CHOICES("$b && $b", "$b || $b", "$b && $b || $b", "$b || $b && $b", "!$b", "!($b)", "($b)",
             "$n < $n", "$n <= $n", "$n > $n", "$n >= $n", "$n == $n", "$n != $n", "$s == $s",
             "$s != $s", "$s < $s", "$s >= $s", "($y) =?= ($y)", "($y) =!= ($y)", "($n) is ($n)",
             "($s) isnt ($s)", "($n) =?= undefined", "($b ? $b : $b ? $b : $b)",
             "(Idle ?: ($b) && $b)", "(Missing ?: ($b) ? $b : $b)", "isUndefined($x)",
             "isError($x)", "isString($x)", "isInteger($x)", "isReal($x)", "isBoolean($x)",
             "isList($x)", "isClassAd($x)", "isAbsTime($x)", "isRelTime($x)", "bool($x)",
             "member($y, $l)", "identicalMember($y, $l)", "anyCompare($o, $m, $n)",
             "allCompare($o, $l, $y)", "stringListMember($s, $t)", "stringListIMember($s, $t, $p)",
             "stringListSubsetMatch($t, $t)", "stringListISubsetMatch($t, $t, $p)",
             "stringListsIntersect($t, $t)", "stringListsIntersect($t, $t, $p)", "regexp($g, $s)",
             "regexp($g, $s, $h)", "regexpMember($g, $l)", "regexpMember($g, split($t), $h)",
             "stringList_regexpMember($g, $t)", "stringList_regexpMember($g, $t, $p, $h)",
             "versionLT($v, $v)", "versionLE($v, $v)", "versionEQ($v, $v)", "versionGE($v, $v)",
             "versionGT($v, $v)", "version_in_range($v, $v, $v)", "size($s, $s)", "substr($s)")},
    {'s',
     CHOICES("\"\"", "\"a\"", "\"A\"", "\"b\"", "\"linux\"", "\"True\"", "\"12\"", "\"a b\"",
             "\"slot1@n1@host\"", "\"caf\u00e9\"", "OpSys", "TARGET.Owner", "'Name'", "Missing"),
     CHOICES("strcat($s, $y)", "strcat($y, $y, $y)", "strcat()", "string($y)", "string($k)",
             "toUpper($y)", "toLower($s)", "substr($s, $d)", "substr($t, $d, $d)", "join($l)",
             "join($p, $l)", "join($p, $y, $y)", "join($y)", "split($t)[$d]",
             "splitUserName($s)[$d]", "splitSlotName($s)[$d]", "join(\"|\", split($t, $p))",
             "regexps($g, $s, $j)", "regexps($g, $t, $j, $h)", "replace($g, $s, $j)",
             "replaceAll($g, $t, $j, $h)", "interval($i * 4321)", "($b ? $s : $s)", "($s ?: $s)",
             "$a[$d].Id", "$t", "$v")},
    {'l', CHOICES("{}", "Sizes", "Sites", "TARGET.Sites", "TARGET.Sizes", "Gpus.Id", "Missing"),
     CHOICES("{$y}", "{$s, $s, $s}", "{$y, $y}", "$m", "split($t)", "split($t, $p)",
             "evalInEachContext($c, $a)", "$a.Memory", "($b ? $l : $l)")},
    {'m', CHOICES("{}", "Sizes", "TARGET.Sizes", "{1, 2.5}", "{undefined, 4}"),
     CHOICES("{$n}", "{$n, $n}", "{$n, $b, $n}")},
    {'r', CHOICES("Gpu0", "Gpu1", "[]", "TARGET.Wish", "[Memory = Cpus; Id = Owner]"),
     CHOICES("[Memory = $n; Id = $s;]", "Nested.inner")},
    {'a', CHOICES("Gpus", "TARGET.Gpus", "{Gpu0}", "{Gpu1, Missing}", "{}", "Missing"),
     CHOICES("{$r, $r}", "{$r, $y}")},
    {'c',
     CHOICES("RequireGpus", "TARGET.RequireGpus", "Capability > 8", "MY.Memory > TARGET.Needs",
             "Memory >= Needs", "Id == \"gpu-1\""),
     CHOICES("Capability > $n", "Memory > 9000 && $b")},
    {'x', CHOICES("$y", "$y", "$l", "$r"), NULL},
    {'y', CHOICES("$n", "$n", "$b", "$s", "$s", "undefined", "error"), NULL},
    {'i', CHOICES("0", "1", "2", "3", "-1", "-8", "12", "63", "64", "255", "Cpus"), NULL},
    {'d', CHOICES("0", "0", "1", "1", "2", "5", "-1", "-3"), NULL},
    {'w', CHOICES("9223372036854775807", "-9223372036854775808", "2147483647", "4294967296"), NULL},
    {'f', CHOICES("2.5", "3.5", "-2.5", "Load * $i", "\"1.9x\"", "\" 7\"", "\"x\"", "true", "$i"),
     NULL},
    {'k', CHOICES("{}", "{1, 2.5, \"a\"}", "{{true}, undefined}", "split($t)"), NULL},
    {'t',
     CHOICES("\"a,b,c\"", "\"A, b\"", "\" a ;b; ;;c \"", "\"linux a\"", "\",\"", "\"a,,b,\"",
             "\"\"", "\"b\"", "SiteNames", "Missing"),
     NULL},
    {'u', CHOICES("\"1,2,4\"", "\"1.5, 2\"", "\"-3;-4\"", "\"\"", "\"1,x\"", "\"2k 3\""), NULL},
    {'p', CHOICES("\",\"", "\";\"", "\"; \"", "\"\"", "\"@\""), NULL},
    {'v',
     CHOICES("\"8.9\"", "\"8.10\"", "\"8.9.1\"", "\"23.0.01\"", "\"23.0.001\"", "\"23.0.0\"",
             "\"23.00\"", "\"v10a\"", "\"v9b\"", "\"v1\"", "9", "10"),
     NULL},
    {'g',
     CHOICES("\"a\"", "\"^L\"", "\"(.)@(.)\"", "\"[a-c]+\"", "\"(a)|(b)\"", "\"(\"", "\"x$\"",
             "\"\\d+\"", "\"a b\"", "\"(?i)LIN\""),
     NULL},
    {'h', CHOICES("\"\"", "\"i\"", "\"I\"", "\"x\"", "\"ig\"", "\"f\"", "\"ms\""), NULL},
    {'j', CHOICES("\"\"", "\"-\"", "\"<\\0>\"", "\"\\2\\1\""), NULL},
    {'o',
     CHOICES("\"<\"", "\"<=\"", "\"==\"", "\"!=\"", "\">\"", "\">=\"", "\"is\"", "\"isnt\"",
             "\"=?=\""),
     NULL},
    {'e',
     CHOICES("\"Cpus + 1\"", "\"TARGET.Disk\"", "\"1 +\"", "strcat(\"Gpu\", $d, \".Memory\")",
             "\"size(\\\"ab\\\")\"", "$i"),
     NULL},
};

static const struct rule *rule_for(char letter)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].letter == letter)
            return &rules[i];
    return NULL;
}

static void expand(struct random *random, const struct rule *rule, int64_t depth)
{
    const bool branch = rule->branches != NULL && depth > 0 && random_between(random, 0, 5) > 0;
    const char *const *choices = branch ? rule->branches : rule->leaves;
    int64_t count = 1;
    while (choices[count] != NULL)
        count++;
    for (const char *at = choices[random_between(random, 0, count - 1)]; *at != '\0'; at++) {
        const struct rule *inner = *at == '$' ? rule_for(at[1]) : NULL;
        if (inner == NULL) {
            putchar(*at);
            continue;
        }
        at++;
        if (random_between(random, 0, 24) == 0)
            fputs((const char *const[]){"(undefined)", "(error)", "(3)", "(\"s\")", "(true)",
                                        "({1})", "(0.5)"}[random_between(random, 0, 6)],
                  stdout);
        else
            expand(random, inner, depth - branch);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: classad-random SEED COUNT");
    struct random random = {strtoull(argv[1], NULL, 10)};
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        expand(&random, rule_for("nbs"[left % 3]), random_between(&random, 1, 3));
        putchar('\n');
    }
    return fclose(stdout) != 0;
}
