/* The distance of two series by dynamic time warping, for warping.py. */
#include <math.h>

static double least(double a, double b) { return a < b ? a : b; }

double warped_distance(const double *a, const double *b, int length) {
    double costs[2][length + 1];
    for (int j = 0; j <= length; j++) costs[0][j] = j ? INFINITY : 0;
    for (int i = 1; i <= length; i++) {
        double *above = costs[(i - 1) % 2], *row = costs[i % 2];
        row[0] = INFINITY;
        for (int j = 1; j <= length; j++)
            row[j] = fabs(a[i - 1] - b[j - 1]) + least(least(above[j], above[j - 1]), row[j - 1]);
    }
    return costs[length % 2][length];
}
