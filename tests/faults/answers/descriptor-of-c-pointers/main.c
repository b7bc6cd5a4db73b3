#include <ISO_Fortran_binding.h>
void give(void);
static int type;
void take(CFI_cdesc_t *pointers) { type = pointers->type; }
int main(void) {
  give();
  return type != CFI_type_cptr;
}
