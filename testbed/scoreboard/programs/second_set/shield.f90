! shield atomic|private: OpenMP threads follow neutrons through a slab, and tally the dose by depth.
program shield
  implicit none
  real(8), save :: layer_dose(8) = 0
  real(8) :: own(8)
  character(8) :: mode
  integer :: history
  call get_command_argument(1, mode)
  !$omp parallel private(own, history)
  own = 0
  do
    do history = 1, 50000
      call follow(own, mode == 'atomic')
    end do
    print '(i0)', 1
    flush (6)
  end do
  !$omp end parallel
contains
  subroutine follow(own, shared)
    real(8), intent(inout) :: own(8)
    logical, intent(in) :: shared
    real(8) :: depth, weight, cosine, draws(2)
    integer :: layer
    depth = 0; weight = 1; cosine = 1
    do while (weight > 0.01)
      call random_number(draws)
      depth = depth - cosine * log(1 - draws(1))
      if (depth < 0 .or. depth >= 8) exit
      layer = int(depth) + 1
      if (shared) then
        !$omp atomic
        layer_dose(layer) = layer_dose(layer) + 0.1 * weight
      else
        own(layer) = own(layer) + 0.1 * weight
      end if
      weight = 0.9 * weight
      cosine = 2 * draws(2) - 1
    end do
  end subroutine
end program
