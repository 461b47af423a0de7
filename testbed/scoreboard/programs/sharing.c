/* sharing MODE THREADS: threads that use memory together, well or badly, for ever. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

#define ROUND 100000
#define MOST 1024
#define APART _Alignas(128)
#define CALLED __attribute__((noipa))

typedef unsigned long word;
static long threads;
static FILE *file;

static word next(word *state) { return *state = *state * 6364136223846793005UL + 1; }

/* Running figures of each thread's readings: side by side, or each on a line of its own. */
struct moments {
    double sum, squares;
};
static APART struct moments packed[MOST];
static struct {
    APART struct moments moments;
    APART atomic_ulong count;
} padded[MOST];
static APART atomic_ulong events, bins[256], *across;
static APART volatile word seed, best, table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
static APART pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

CALLED static void record(struct moments *into, word reading) {
    into->sum += reading >> 54;
    into->squares += (reading >> 54) * (reading >> 54);
}

CALLED static word scramble(word state) {
    for (int i = 0; i < 4; i++) next(&state), state ^= state >> 29;
    return state;
}

#define EACH(name, statement)                                          \
    static word name(long index, word state) {                         \
        for (int i = 0; i < ROUND; i++) {                              \
            state = scramble(state);                                   \
            statement;                                                 \
        }                                                              \
        return state;                                                  \
    }

EACH(adjacent, record(&packed[index], state))
EACH(apart, record(&padded[index].moments, state))
EACH(counter, events += state & 3)
EACH(own_counter, padded[index].count += state & 3)
EACH(histogram, bins[state >> 58]++)
EACH(racing, state += seed; seed = state)
EACH(drawing, state += rand())
EACH(locking, pthread_mutex_lock(&mutex); seed += state; pthread_mutex_unlock(&mutex))
EACH(printing, fprintf(file, "%d %f\n", i, i * 0.5))
EACH(forked, *across += state & 3)
EACH(forked_apart, events += state & 3)
/* Each read depends on the one before, so that these loads hold most of the samples. */
EACH(reading, for (int k = 0; k < 8; k++) state += table[state & 7])
EACH(record_high, for (int k = 0; k < 8; k++) if ((state += table[best & 7]) > best) best = state)

CALLED static word fill(word state) {
    word *block = malloc(2000 + (state >> 54));
    block[0] = state;
    __asm__ volatile("" : : "r"(block) : "memory");
    free(block);
    return state;
}
EACH(allocating, state = fill(state))

/* All add to their own stretch of one large array. */
static word streaming(long index, word state) {
    static float grid[1 << 23];
    long stretch = sizeof grid / sizeof *grid / threads;
    for (long i = index * stretch; i < (index + 1) * stretch; i++) grid[i] = grid[i] / 2 + index;
    return state + grid[index * stretch];
}

/* Tasks take their counters along as they move from one thread to another. */
static word moving(long index, word state) {
    static atomic_int taken[MOST];
    long task;
    while (atomic_exchange(&taken[task = (next(&state) >> 40) % (threads + 1)], 1)) continue;
    for (int i = 0; i < 8 * ROUND; i++) padded[task].count += i;
    taken[task] = 0;
    return state;
}

#define MODE(name) {#name, name}
static const struct {
    const char *name;
    word (*round)(long index, word state);
} modes[] = {MODE(adjacent),  MODE(apart),       MODE(counter),      MODE(own_counter),
             MODE(histogram), MODE(racing),      MODE(drawing),      MODE(locking),
             MODE(forked),    MODE(forked_apart), MODE(reading),     MODE(record_high),
             MODE(allocating), MODE(streaming),  MODE(moving),       MODE(printing)},
  *mode = modes;

static void *run(void *index) {
    for (word state = (long)index + 1;; report(1)) state = mode->round((long)index, state);
}

int main(int argc, char **argv) {
    while (strcmp(mode->name, argv[1])) mode++;
    threads = atol(argv[2]);
    if (mode->round == printing) file = fopen("/dev/null", "w");
    across = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_t thread;
    for (long i = 1; i < threads; i++) {
        if (strncmp(mode->name, "forked", 6)) pthread_create(&thread, NULL, run, (void *)i);
        else if (!fork()) run((void *)i);
    }
    run(0);
}
