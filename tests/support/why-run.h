/* Runs whylate-cli as a script would. */
#pragma once

/* It lasts for the test. */
typedef struct {
    int status;
    const char *out;
    const char *err;
} WhyOutcome;

/* `input` goes to standard input, with its single quotes made double. */
WhyOutcome why_run_cli(const char *arguments, const char *input);
WhyOutcome why_run_cli_in(const char *locale, const char *arguments, const char *input);
/* It must succeed and print that JSON, which is given with single quotes. */
void why_assert_cli_json(const char *arguments, const char *input, const char *quoted);
/* Runs a shell script in a new folder. */
WhyOutcome why_run_shell(const char *script);
/* The values at some JSON paths, which are separated by spaces and have no "$.". */
char *why_run_dup_values(WhyOutcome outcome, const char *paths);
