// The main program of a native run. Its arguments are groups of a driver's symbol and the sizes n, m and l.
//
// It is linked with --wrap, so that what the drivers and kernels allocate lies against a page that faults.

#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, CAPACITY = 256 };

void *__real_malloc(size_t);
void *__real_realloc(void *, size_t);
void __real_free(void *);

static struct block { char *data, *mapping; size_t bytes, mapped; } blocks[CAPACITY];
static struct variable { void *data; int32_t element, bytes; } variables[CAPACITY];
static int variable_count, against_start, reporting;
static uint64_t state;

static struct block *find(void *data) {
    for (int i = 0; i < CAPACITY; i++)
        if (blocks[i].data == data) return &blocks[i];
    return NULL;
}

void *__wrap_malloc(size_t bytes) {
    struct block *block = omp_in_parallel() ? NULL : find(NULL);
    if (!block) return __real_malloc(bytes);
    size_t usable = (bytes + PAGE - 1) / PAGE * PAGE;
    char *mapping = mmap(NULL, usable + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping + PAGE, usable, PROT_READ | PROT_WRITE)) abort();
    *block = (struct block){mapping + PAGE + (against_start ? 0 : usable - bytes), mapping, bytes, usable + 2 * PAGE};
    return block->data;
}

void __wrap_free(void *data) {
    struct block *block = data ? find(data) : NULL;
    if (!block) return __real_free(data);
    munmap(block->mapping, block->mapped);
    block->data = NULL;
}

void *__wrap_realloc(void *data, size_t bytes) {
    struct block *block = data ? find(data) : NULL;
    if (!block) return __real_realloc(data, bytes);
    void *moved = memcpy(__wrap_malloc(bytes), data, bytes < block->bytes ? bytes : block->bytes);
    __wrap_free(data);
    return moved;
}

// `Harness::fill` in interpreted.rs makes the same values.
void fill_(char *data, int32_t *count, int32_t *element, int32_t *low, int32_t *high) {
    static const double special[] = {0.5, -0.5, 1, 0.25, 0, -1, -0.0, NAN};
    int size = abs(*element);
    for (int i = 0; i < *count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        int64_t integer = *low + (*high > *low ? (int64_t)(state >> 33) % (*high - *low + 1) : 0);
        double real = *element < 0 && *high ? special[integer] : (int64_t)state / 0x1p63;
        float single = real;
        memcpy(data + i * size, *element == -8 ? (void *)&real : *element == -4 ? (void *)&single : &integer, size);
    }
    variables[variable_count++] = (struct variable){data, *element, *count * size};
}

void report_(void) {
    for (struct variable *variable = variables; reporting && variable < variables + variable_count; variable++) {
        fwrite(&variable->element, 4, 1, stdout);
        fwrite(&variable->bytes, 4, 1, stdout);
        fwrite(variable->data, 1, variable->bytes, stdout);
    }
    int32_t ending[] = {0, fetestexcept(FE_INVALID), fetestexcept(FE_DIVBYZERO), fetestexcept(FE_OVERFLOW)};
    fwrite(ending, sizeof ending, reporting, stdout);
}

int main(int count, char **words) {
    for (int i = 1; i + 3 < count; i += 4) {
        void (*drive)(int32_t *, int32_t *, int32_t *) = dlsym(RTLD_DEFAULT, words[i]);
        int32_t n = atoi(words[i + 1]), m = atoi(words[i + 2]), l = atoi(words[i + 3]);
        for (against_start = 0; against_start < 2; against_start++) {
            state = n + 100 * m + 10000 * l, variable_count = 0, reporting = against_start == n % 2;
            feclearexcept(FE_ALL_EXCEPT);
            drive(&n, &m, &l);
        }
    }
}
