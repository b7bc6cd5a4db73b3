/* Checks a single-precision function of one argument on all 2^32 arguments, and prints its largest error in ULP:
   `every_single NAME`.

   The reference is the built-in function in double precision, which sample.c compares with the C library's long double. */
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "functions.h"

enum { BLOCK = 1024 };

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double with_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* As error_in_ulp, for a whole block and with no branch. It adds the exceptions that the exact results justify. */
static double largest_error(const double *x, const float *results, const double *exact, int *justified) {
    const uint64_t infinity = bits_of(INFINITY), sign = bits_of(-0.0), tiny = bits_of(FLT_MIN);
    uint64_t worst = 0, exceptions = 0;
    for (int i = 0; i < BLOCK; i++) {
        double result = results[i];
        uint64_t size = bits_of(exact[i]) & ~sign, found = bits_of(result) & ~sign;
        uint64_t ulps_in_one = 2 * bits_of(1) + (23ull << 52) - ((size > tiny ? size : tiny) & infinity);
        uint64_t error = bits_of((result - exact[i]) * with_bits(ulps_in_one)) & ~sign;
        /* Each of these has all bits set, or none. */
        uint64_t is_nan = -(uint64_t)(size > infinity), is_huge = -(uint64_t)(size >= bits_of(0x1.ffffffp127)) & ~is_nan;
        uint64_t is_pole = -(uint64_t)(bits_of(x[i]) << 1 == 0), is_tiny = -(uint64_t)(size <= tiny);
        uint64_t is_wrong = (is_nan & -(uint64_t)(found <= infinity)) | (is_huge & -(uint64_t)(found != infinity)) |
                            (~is_nan & -((bits_of(result) ^ bits_of(exact[i])) >> 63));
        error = (error & ~is_nan & ~is_huge) | (is_wrong & infinity);
        worst = error > worst ? error : worst;
        exceptions |= (is_nan & FE_INVALID) | (is_huge & is_pole & FE_DIVBYZERO) | (is_huge & FE_OVERFLOW) |
                      (is_tiny & FE_UNDERFLOW);
    }
    *justified |= exceptions;
    return with_bits(worst);
}

static int passes(const struct function *f) {
    static float x[BLOCK], results[BLOCK];
    static double wide[BLOCK], exact[BLOCK];
    double worst = 0;
    for (uint64_t first = 0; first >> 32 == 0; first += BLOCK) {
        for (uint32_t i = 0, bits = first; i < BLOCK; i++, bits++) memcpy(&x[i], &bits, sizeof bits);
        for (int i = 0; i < BLOCK; i++) wide[i] = x[i];
        f->kernel8(BLOCK, wide, wide, exact);
        int justified = FE_INEXACT;
        if (fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT)) feclearexcept(FE_ALL_EXCEPT);
        f->kernel4(BLOCK, x, x, results);
        int raised = fetestexcept(FE_ALL_EXCEPT);
        double error = largest_error(wide, results, exact, &justified);
        if (!(error <= 1) || raised & ~justified) {
            fprintf(stderr, "%sf from %a on: %.2f ULP, exceptions %#x\n", f->name, x[0], error, raised & ~justified);
            return 0;
        }
        worst = error > worst ? error : worst;
    }
    printf("%sf %.2f\n", f->name, worst);
    return 1;
}

int main(int count, char **words) {
    for (const struct function *f = FUNCTIONS; f->name; f++)
        if (count == 2 && !strcmp(f->name, words[1])) return !passes(f);
    return 2;
}
