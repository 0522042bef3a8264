/* How scheduler events become the execution graph. docs/kernel-traces.md compares the two. */
#pragma once

typedef enum { WHY_RULES_WHYLATE, WHY_RULES_TRACE_COMPASS } WhySchedRules;
