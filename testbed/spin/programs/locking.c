// Loops that take a lock on each pass. Each one's name says whether it only looks.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#define APART __attribute__((noipa)) void

pthread_mutex_t mutex;
atomic_int word;
long items, counter, largest;
struct link { struct link *next; } *list;

static inline void take(void) { while (!__sync_bool_compare_and_swap((int *)&word, 0, 1)) continue; }
APART lock(void) { take(); }
APART unlock(void) { word--; }

#define LOOPS(name, enter, leave)                                                              \
  APART looks_##name(void) {                                                                   \
    for (;;) { enter; long n = items; leave; if (n) printf("%ld\n", n); }                      \
  }                                                                                            \
  APART counts_##name(void) { for (;;) { enter; counter++; leave; } }                          \
  APART walks_##name(void) {                                                                   \
    for (struct link *at = list; at;) { enter; at = at->next; leave; }                         \
  }                                                                                            \
  APART repeats_##name(long n) { while (n--) { enter; largest = items; leave; } }

LOOPS(library, pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex))
LOOPS(inline, take(), word--)
LOOPS(called, lock(), unlock())

APART counts_references(void) { while (!items) word++, word--; }

int main(void) {}
