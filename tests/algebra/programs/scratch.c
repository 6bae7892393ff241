/* Runs `rewritten` against `original`, with a malloc that counts, sets errno and can fail.
 * Link with --wrap=malloc and --wrap=free. For each size among the arguments, prints the bytes that
 * the block asked for. `functions.h` comes first, so that it does not see <errno.h>. */
#include "functions.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
void *__real_malloc(size_t bytes);
void __real_free(void *memory);

static volatile size_t asked;
static volatile int fails, calls, held;

void *__wrap_malloc(size_t bytes)
{
    errno = ENOMEM;
    asked = bytes;
    calls = calls + 1;
    held = held + !fails;
    return fails ? NULL : __real_malloc(bytes);
}

void __wrap_free(void *memory)
{
    errno = EINVAL;
    held = held - 1;
    __real_free(memory);
}
#ifdef __cplusplus
}
#endif

enum { rows = 7, most = 30000 };
static double a[2][rows * most], b[rows * most];

static void expect(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s\n", what);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    for (int argument = 1; argument < argc; argument++) {
        asked = 0;
        for (int round = 0; round < 4; round++) {
            int left[2];
            for (int i = 0; i < rows * most; i++)
                a[0][i] = a[1][i] = b[i] = i % 101 * 0.37;
            /* Its square root sets errno. */
            b[3] = round < 2 ? 1 : -1;
            fails = round % 2;
            calls = 0;
            for (int version = 0; version < 2; version++) {
                errno = EINTR;
                (version == 0 ? original : rewritten)(rows, atoi(argv[argument]), a[version], b);
                left[version] = errno;
            }
            expect(memcmp(a[0], a[1], sizeof a[0]) == 0, "the results differ");
            expect(left[0] == left[1], "errno differs");
            expect(calls <= 1, "more than one allocation");
            expect(held == 0, "memory leaks");
        }
        printf("%zu\n", asked);
    }
    return 0;
}
