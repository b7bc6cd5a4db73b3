/* The kernels that mod.rs writes, beside the C library's functions. */
#include <complex.h>
#include <float.h>
#include <math.h>

#define COMPLEX_PART(name, function, part) \
    static inline float name##f(float x, float y) { return part(function##f(CMPLXF(x, y))); } \
    static inline double name(double x, double y) { return part(function(CMPLX(x, y))); } \
    static inline long double name##l(long double x, long double y) { return part##l(function##l(CMPLXL(x, y))); }
COMPLEX_PART(complex_exp_re, cexp, creal)
COMPLEX_PART(complex_exp_im, cexp, cimag)
COMPLEX_PART(complex_sqrt_re, csqrt, creal)
COMPLEX_PART(complex_sqrt_im, csqrt, cimag)

/* The name, the number of arguments, and the range of usual ones. */
#define EACH_FUNCTION(F) \
    F(exp, 1, -20, 20) F(log, 1, 0, 4) F(log10, 1, 0, 4) F(pow, 2, 0, 8) F(fmod, 2, -50, 50) \
    F(sin, 1, -10, 10) F(cos, 1, -10, 10) F(tan, 1, -10, 10) \
    F(asin, 1, -1, 1) F(acos, 1, -1, 1) F(atan, 1, -3, 3) F(atan2, 2, -3, 3) \
    F(sinh, 1, -3, 3) F(cosh, 1, -3, 3) F(tanh, 1, -3, 3) F(erf, 1, -6, 6) F(erfc, 1, -3, 28) F(hypot, 2, -4, 4) \
    F(complex_exp_re, 2, -9, 9) F(complex_exp_im, 2, -9, 9) F(complex_sqrt_re, 2, -4, 4) F(complex_sqrt_im, 2, -4, 4)

#define ARGUMENTS1 (x)
#define ARGUMENTS2 (x, y)
#define DECLARE(name, count, low, high) \
    void name##_4(int, const float *, const float *, float *); \
    void name##_8(int, const double *, const double *, double *); \
    static float library4_##name(float x, float y) { return name##f ARGUMENTS##count; } \
    static double library8_##name(double x, double y) { return name ARGUMENTS##count; } \
    static long double reference_##name(long double x, long double y) { return name##l ARGUMENTS##count; }
EACH_FUNCTION(DECLARE)

#define ENTRY(name, count, low, high) \
    {#name, count, low, high, name##_4, name##_8, library4_##name, library8_##name, reference_##name},
static const struct function {
    const char *name;
    int arguments;
    double low, high;
    void (*kernel4)(int, const float *, const float *, float *);
    void (*kernel8)(int, const double *, const double *, double *);
    float (*library4)(float, float);
    double (*library8)(double, double);
    long double (*reference)(long double, long double);
} FUNCTIONS[] = {EACH_FUNCTION(ENTRY){0}};

/* It is infinite if a NaN, an infinity or a sign is wrong. */
static inline double error_in_ulp(double result, long double exact, int single) {
    long double rounded = single ? (float)exact : (double)exact;
    if (isnan(result) || isnan(exact)) return isnan(result) && isnan(exact) ? 0 : INFINITY;
    if (!signbit(result) != !signbit(exact)) return INFINITY;
    if (isinf(result) || isinf(rounded)) return result == rounded ? 0 : INFINITY;
    int exponent = ilogbl(fmaxl(fabsl(exact), single ? FLT_MIN : DBL_MIN));
    return ldexpl(fabsl(result - exact), (single ? FLT_MANT_DIG : DBL_MANT_DIG) - 1 - exponent);
}
