# make FC=fhoist
FFLAGS = -O2 -Wall
VPATH = src app

heat: stencil.o plates.o main.o
	$(FC) $(FFLAGS) -o $@ $^

%.o: %.f90
	$(FC) $(FFLAGS) -c $< -o $@

plates.o: stencil.o
main.o: plates.o
