/* The Tuby half of twins.rb. */
impl Tubies::collatz(limit) {
  steps = 0
  start = 1
  while start < limit {
    n = start
    while n > 1 {
      if n % 2 == 0 { n = n / 2 } else { n = 3 * n + 1 }
      steps = steps + 1
    }
    start = start + 1
  }
  steps
}
