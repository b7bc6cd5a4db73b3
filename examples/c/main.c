/* fhoist --emit=header norms.f90 && fhoist norms.f90 main.c -o norms && ./norms */
#include <stdio.h>

#include "norms.h"

int main(void) {
    double x[] = {3, -4, 12};
    printf("sum of squares: %g\n", sum_of_squares(3, x));

    /* An assumed-shape argument is passed in a descriptor. */
    CFI_CDESC_T(1) storage;
    CFI_cdesc_t *array = (CFI_cdesc_t *)&storage;
    CFI_establish(array, x, CFI_attribute_other, CFI_type_double, 0, 1, (CFI_index_t[]){3});
    struct extremes found;
    findExtremes(array, &found);
    printf("from %g to %g\n", found.least, found.greatest);
    return 0;
}
