// sampled_job compute|handover: for each number of seconds on stdin, prints the units a CPU second.
// compute:  one thread that never sleeps.
// handover: two threads on one core that wake each other after every unit, of some 100 us.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static atomic_long units;
static sem_t turns[2];
static int threads;

static void *work(void *index) {
  long me = (long)index;
  static volatile double result;
  for (;;) {
    if (threads > 1) sem_wait(&turns[me]);
    double x = result;
    for (int i = 0; i < 50000; i++) x = x * 0.999999 + 1e-6;
    result = x;
    units++;
    if (threads > 1) sem_post(&turns[1 - me]);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  threads = strcmp(argv[1], "handover") ? 1 : 2;
  cpu_set_t here;
  CPU_ZERO(&here);
  CPU_SET(sched_getcpu(), &here);
  sched_setaffinity(0, sizeof here, &here);
  sem_init(&turns[0], 0, 1);
  sem_init(&turns[1], 0, 0);
  pthread_t thread;
  for (long i = 0; i < threads; i++) pthread_create(&thread, NULL, work, (void *)i);
  for (double seconds; scanf("%lf", &seconds) == 1;) {
    double start = now();
    long before = units;
    usleep(seconds * 1e6);
    dprintf(1, "%f\n", (units - before) / (now() - start));
  }
}
