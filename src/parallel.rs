//! Work on many items at once, with results in the items' order and only a few of them in memory.

use std::ops::ControlFlow;
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::{Error, Result, memory};

/// How far each worker may run ahead of the oldest result that has not been consumed.
const LEAD: usize = 32;

/// Runs `work` on each item, on all cores, and passes the results to `consume` in order until it breaks.
pub fn for_each<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync,
    mut consume: impl FnMut(&'a T, R) -> ControlFlow<()>,
) -> Result<()> {
    let workers = thread::available_parallelism().map_or(1, usize::from).min(items.len()).min(memory::most_workers());
    let (queue, results) = mpsc::sync_channel(workers * LEAD);
    let (pending, work) = (&Mutex::new(items.iter()), &work);
    thread::scope(|scope| {
        for _ in 0..workers {
            let queue = queue.clone();
            // An item and its place in the queue are taken under one lock, which fixes the order.
            let take = move || {
                let mut pending = pending.lock().ok()?;
                let item = pending.next()?;
                let (slot, result) = mpsc::sync_channel(1);
                queue.send((item, result)).ok()?;
                Some((item, slot))
            };
            thread::Builder::new()
                .spawn_scoped(scope, move || {
                    while let Some((item, slot)) = take() {
                        // The consumer may have stopped, and then so does the next `take`.
                        _ = slot.send(work(item));
                    }
                })
                .map_err(|error| Error::other(format!("cannot start a thread: {error}")))?;
        }
        drop(queue);
        _ = results.into_iter().try_for_each(|(item, result)| match result.recv() {
            Ok(result) => consume(item, result),
            Err(mpsc::RecvError) => ControlFlow::Break(()),
        });
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn results_come_in_order_and_work_stops_with_the_consumer() {
        let items: Vec<usize> = (0..1_000_000).collect();
        let (started, mut seen) = (AtomicUsize::new(0), Vec::new());
        let work = |item: &usize| {
            started.fetch_add(1, Ordering::Relaxed);
            *item
        };
        let consume = |_, result| {
            seen.push(result);
            if seen.len() < 500 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        for_each(&items, work, consume).unwrap();
        assert_eq!(seen, items[..500]);
        assert!(started.into_inner() < items.len());
    }
}
