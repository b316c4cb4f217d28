defaults: [embedded, _self_]
name: quickdraw
