//! `Queue` and `SizedQueue`.

use std::time::Instant;

use super::{
    WaitList, thread_error,
    waiting::{has_passed, lenient_deadline},
};
use crate::prelude::*;

struct QueueData {
    items: Array,
    most: usize,
    is_closed: bool,
    consumers: WaitList,
    producers: WaitList,
}

type Queue = Gc<QueueData>;

impl Native for QueueData {
    const NAME: &'static str = "queue";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.items, (self.consumers, self.producers)));
    }
}

pub(super) fn allocate(vm: &Vm, class: Class) -> Result {
    let (consumers, producers) = (WaitList::new(vm), WaitList::new(vm));
    Ok(vm
        .wrap(class, QueueData { items: vm.array(&[]), most: usize::MAX, is_closed: false, consumers, producers })
        .value())
}

#[method(Thread::Queue, "initialize", private)]
fn initialize(vm: &Vm, this: Queue, items: Option<Value>) -> Result<()> {
    if let Some(items) = items {
        this.items.extend(vm.coerce(items, "Array", "to_a", Value::as_array)?.as_slice());
    }
    Ok(())
}

#[method(Thread::SizedQueue, "initialize", private)]
#[method(Thread::SizedQueue, "max=")]
fn set_most(vm: &Vm, this: Queue, given: Value) -> Result {
    let most = usize::try_from(vm.to_i64(given)?).ok().filter(|&most| most > 0);
    this.edit().most = most.ok_or_else(|| vm.argument_error("queue size must be positive"))?;
    this.producers.wake_all(vm, this.value()).map(|()| given)
}

#[method(Thread::SizedQueue, "max")]
fn most(_: &Vm, this: Queue) -> usize {
    this.most
}

fn deadline(vm: &Vm, never_waits: bool, keywords: Keywords) -> Result<Option<Instant>> {
    let [Some(timeout)] = keywords.only(vm, ["timeout"])?.map(|timeout| timeout?.non_nil()) else { return Ok(None) };
    match timeout {
        _ if never_waits => Err(vm.argument_error("can't set a timeout if non_block is enabled")),
        Value::TRUE | Value::FALSE => Err(vm.type_error(format!("no implicit conversion to float from {timeout:?}"))),
        _ if timeout.as_string().is_some() => Err(vm.type_error("no implicit conversion to float from string")),
        _ => Ok(lenient_deadline(vm.to_f64(timeout)?)),
    }
}

#[method(Thread::Queue, "push", "<<", "enq")]
fn push(vm: &Vm, this: Queue, item: Value) -> Result<Queue> {
    if this.is_closed {
        return Err(vm.error(vm.classes.closed_queue_error, "queue closed"));
    }
    vm.check_length(this.items.len() + 1, Array::MAX_LENGTH, "array")?;
    this.items.push(item);
    this.consumers.wake_one(vm, this.value()).map(|()| this)
}

#[method(Thread::SizedQueue, "push", "<<", "enq")]
fn push_when_room(
    vm: &Vm,
    this: Queue,
    item: Value,
    never_waits: Option<bool>,
    keywords: Keywords,
) -> Result<Option<Queue>> {
    let deadline = deadline(vm, never_waits == Some(true), keywords)?;
    while this.items.len() >= this.most && !this.is_closed {
        if never_waits == Some(true) {
            return Err(thread_error(vm, "queue full"));
        }
        if has_passed(deadline) {
            return Ok(None);
        }
        this.producers.wait(vm, this.value(), deadline)?;
    }
    push(vm, this, item).map(Some)
}

#[method(Thread::Queue, "pop", "shift", "deq")]
fn pop(vm: &Vm, this: Queue, never_waits: Option<bool>, keywords: Keywords) -> Result {
    let deadline = deadline(vm, never_waits == Some(true), keywords)?;
    loop {
        if let Some(item) = this.items.get(0) {
            this.items.splice(0..1, &[]);
            return this.producers.wake_one(vm, this.value()).map(|()| item);
        }
        if never_waits == Some(true) {
            return Err(thread_error(vm, "queue empty"));
        }
        if this.is_closed || has_passed(deadline) {
            return Ok(Value::NIL);
        }
        this.consumers.wait(vm, this.value(), deadline)?;
    }
}

#[method(Thread::Queue, "close")]
fn close(vm: &Vm, this: Queue) -> Result<Queue> {
    this.edit().is_closed = true;
    this.consumers.wake_all(vm, this.value())?;
    this.producers.wake_all(vm, this.value()).map(|()| this)
}

#[method(Thread::Queue, "closed?")]
fn is_closed(_: &Vm, this: Queue) -> bool {
    this.is_closed
}

#[method(Thread::Queue, "clear")]
fn clear(vm: &Vm, this: Queue) -> Result<Queue> {
    this.items.truncate(0);
    this.producers.wake_all(vm, this.value()).map(|()| this)
}

#[method(Thread::Queue, "empty?")]
fn is_empty(_: &Vm, this: Queue) -> bool {
    this.items.is_empty()
}

#[method(Thread::Queue, "length", "size")]
fn length(_: &Vm, this: Queue) -> usize {
    this.items.len()
}

#[method(Thread::Queue, "num_waiting")]
fn waiting(_: &Vm, this: Queue) -> usize {
    this.consumers.count() + this.producers.count()
}

#[method(Thread::Queue, "freeze")]
fn freeze(vm: &Vm, this: Value) -> Result {
    Err(vm.type_error(format!("cannot freeze {}", vm.inspect(this)?)))
}
