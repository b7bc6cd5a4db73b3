! Vectors are turned by quaternions, with a cross product function.
!@ family short
!@ sizes 400 500000
!@ real(8) :: q(4,n), v(3,n), w(3,n)
!@ call quaternion_turn(q, v, w)
module quaternion_turn_m
  implicit none
contains
  pure function cross(a, b)
    real(8), intent(in) :: a(3), b(3)
    real(8) :: cross(3)
    cross = [a(2)*b(3) - a(3)*b(2), a(3)*b(1) - a(1)*b(3), a(1)*b(2) - a(2)*b(1)]
  end function

  subroutine quaternion_turn(q, v, w)
    real(8), intent(in) :: q(:,:), v(:,:)
    real(8), intent(out) :: w(:,:)
    real(8) :: t(3)
    integer :: i
    do i = 1, size(q,2)
      t = 2*cross(q(2:4,i), v(:,i))/sum(q(:,i)**2)
      w(:,i) = v(:,i) + q(1,i)*t + cross(q(2:4,i), t)
    end do
  end subroutine
end module quaternion_turn_m
