program main
  use kernel
  implicit none
  character(:), allocatable :: text
  character(5) :: words(3) = ['one  ', 'two  ', 'three']
  type(entry) :: e, other
  text = 'so'
  call extend(text, '  then ')
  print '(a,1x,i0,1x,a)', text, len(text), journal
  print '(a)', shout('a b1  ')//'|'
  e%name = 'name'
  call rename(e, other)
  print '(a,1x,i0,2(1x,a))', e%name, e%count, e%tags, other%name, other%count, other%tags
  print '(3a)', initials(words)
end program
