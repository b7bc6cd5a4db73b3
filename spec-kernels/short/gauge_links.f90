! Lattice QCD: a complex 3 x 3 matrix and its neighbour's adjoint times a colour vector at every site.
!@ family short
!@ sizes 250 250000
!@ complex(8) :: link(3,3,0:n), psi(3,0:n+1), chi(3,n)
!@ call gauge_links(n, link, psi, chi)
module gauge_links_m
  implicit none
contains
  subroutine gauge_links(sites, link, psi, chi)
    integer, intent(in) :: sites
    complex(8), intent(in) :: link(3,3,0:sites), psi(3,0:sites+1)
    complex(8), intent(out) :: chi(3,sites)
    integer :: s, a, b
    do s = 1, sites
      do a = 1, 3
        chi(a,s) = (0d0, 0d0)
        do b = 1, 3
          chi(a,s) = chi(a,s) + link(a,b,s)*psi(b,s+1) - conjg(link(b,a,s-1))*psi(b,s-1)
        end do
      end do
    end do
  end subroutine
end module gauge_links_m
