defaults: [embedded, _self_]
name: folder
