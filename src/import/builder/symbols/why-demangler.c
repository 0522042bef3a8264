/* whylate-demangler SYMBOL...: prints a line for each C++ or Rust symbol, with its demangled name
 * or empty. It is a program of its own because libiberty can run without end on a made-up symbol of
 * twenty bytes, and offers no way to stop it. */
#include <libiberty/demangle.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

/* Of CPU time. A full command line of real symbols takes a small part of this. */
#define TIME_LIMIT_US 500000
/* Back references let a name grow exponentially. Real ones grow far less than this. */
#define MAX_GROWTH 100
#define CLANG_HASH_DIGITS 32

/* Cuts what libiberty does not expect: a symbol's version, and the hash that Clang gives to local
 * functions when it checks control flow. */
static void cut_suffix(char *symbol)
{
    *strchrnul(symbol, '@') = '\0';
    char *hash = strrchr(symbol, '$');
    if (hash && strspn(hash + 1, "0123456789abcdef") == CLANG_HASH_DIGITS)
        *hash = '\0';
}

int main(int argc, char **argv)
{
    sigset_t none;
    sigemptyset(&none);
    if (sigprocmask(SIG_SETMASK, &none, NULL) != 0 || signal(SIGPROF, SIG_DFL) == SIG_ERR ||
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = TIME_LIMIT_US}, NULL) != 0)
        return EXIT_FAILURE;
    for (int i = 1; i < argc; i++) {
        /* Mach-O has one more underscore. */
        char *symbol = argv[i] + (strncmp(argv[i], "__", 2) == 0);
        cut_suffix(symbol);
        /* The limit on recursion would refuse every symbol of more than 1,024 bytes. */
        char *name =
            cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT);
        const int is_fit =
            name && strlen(name) <= MAX_GROWTH * strlen(symbol) && !strchr(name, '\n');
        const int written = puts(is_fit ? name : "");
        free(name);
        /* The lines so far tell the reader at which symbol this program was stopped. */
        if (written == EOF || fflush(stdout) != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
