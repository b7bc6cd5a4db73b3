! Mass fluxes, vorticity and height of a shallow-water model, in Fortran 77 style.
!@ family index
!@ sizes 45 900
!@ real(4) :: u(n+1,n+1), v(n+1,n+1), p(n+1,n+1), cu(n+1,n+1), cv(n+1,n+1), z(n+1,n+1), h(n+1,n+1)
!@ call shallow_water(n + 1, n, n, 0.5, 0.25, u, v, p, cu, cv, z, h)
module shallow_water_m
contains
  subroutine shallow_water(ld, m, n, dx, dy, u, v, p, cu, cv, z, h)
    dimension u(ld,*), v(ld,*), p(ld,*), cu(ld,*), cv(ld,*), z(ld,*), h(ld,*)
    fsdx = 4./dx
    fsdy = 4./dy
    do 20 j = 1, n
      do 10 i = 1, m
        cu(i+1,j) = .5*(p(i+1,j) + p(i,j))*u(i+1,j)
        cv(i,j+1) = .5*(p(i,j+1) + p(i,j))*v(i,j+1)
        z(i+1,j+1) = (fsdx*(v(i+1,j+1) - v(i,j+1)) - fsdy*(u(i+1,j+1) - u(i+1,j))) &
                     /(p(i,j) + p(i+1,j) + p(i+1,j+1) + p(i,j+1))
        h(i,j) = p(i,j) + .25*(u(i+1,j)*u(i+1,j) + u(i,j)*u(i,j) + v(i,j+1)*v(i,j+1) + v(i,j)*v(i,j))
10    continue
20  continue
    do 30 j = 1, n
      cu(1,j) = cu(m+1,j)
      z(1,j+1) = z(m+1,j+1)
30  continue
    return
  end subroutine
end module shallow_water_m
