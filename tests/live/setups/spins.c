/* One parallel region that never ends. */
int main(void) {
#pragma omp parallel
    for (volatile double x = 1;;) x = x * 0.5 + 1;
}
